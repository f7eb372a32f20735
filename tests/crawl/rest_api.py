"""A Django REST Framework API of the shop's products. It runs as a program, and prints the port that it listens on."""

from wsgiref.simple_server import WSGIRequestHandler, make_server

import django
from django.conf import settings

from tests.crawl import shop

PRODUCTS = 67
urlpatterns = []


def application():
    rest = {"UNAUTHENTICATED_USER": None, "DEFAULT_AUTHENTICATION_CLASSES": [], "PAGE_SIZE": 9}
    rest["DEFAULT_RENDERER_CLASSES"] = ["rest_framework.renderers.JSONRenderer"]
    database = {"ENGINE": "django.db.backends.sqlite3", "NAME": "file:shop?mode=memory&cache=shared"}
    settings.configure(ROOT_URLCONF=__name__, ALLOWED_HOSTS=["*"], DATABASES={"default": database}, REST_FRAMEWORK=rest)
    django.setup()
    from django.core.wsgi import get_wsgi_application
    from django.db import connection, models
    from django.urls import path
    from rest_framework import generics, pagination, serializers

    class Product(models.Model):
        title = models.TextField()
        maker = models.TextField()
        price = models.DecimalField(max_digits=8, decimal_places=2)

        class Meta:
            app_label = "shop"
            ordering = ["id"]

    class Serializer(serializers.ModelSerializer):
        class Meta:
            model = Product
            fields = "__all__"

    def without_links(style):
        """Many APIs leave the URLs out, and state only the total."""

        def respond(self, data):
            response = style.get_paginated_response(self, data)
            del response.data["next"], response.data["previous"]
            return response

        return type("Quiet", (style,), {"get_paginated_response": respond})

    with connection.schema_editor() as editor:
        editor.create_model(Product)
    for each in map(shop.product, range(PRODUCTS)):
        Product.objects.create(title=each["title"], maker=each["maker"], price=each["price"])
    styles = {
        "page": pagination.PageNumberPagination,
        "offset": pagination.LimitOffsetPagination,
        "cursor": type("ById", (pagination.CursorPagination,), {"ordering": "id"}),
        "quiet-page": without_links(pagination.PageNumberPagination),
        "quiet-offset": without_links(pagination.LimitOffsetPagination),
    }
    for name, style in styles.items():
        view = generics.ListAPIView.as_view(
            queryset=Product.objects.all(), serializer_class=Serializer, pagination_class=style
        )
        urlpatterns.append(path(f"{name}/", view))
    return get_wsgi_application()


if __name__ == "__main__":
    quiet = type("Quiet", (WSGIRequestHandler,), {"log_message": lambda *_: None})
    server = make_server("127.0.0.1", 0, application(), handler_class=quiet)
    print(f"http://127.0.0.1:{server.server_port}", flush=True)
    server.serve_forever()
