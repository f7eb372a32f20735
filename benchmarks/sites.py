"""How a crawl's cost grows with its number of sites: `python -m benchmarks.sites [SITES...]`.

Each site has a loopback address of its own and two list pages of 10 homes, and is learned by itself.
"""

import json
import subprocess
import sys

from example_project.demo_sites import Agency, generate_homes
from tests.server import Server


def crawl(sites):
    agency = Agency(generate_homes(20), per_page=10)
    server = Server(lambda visit: agency.list_page(int(visit.query.get("page", 1))), hosts=sites)
    command = [sys.executable, "-m", "benchmarks.crawl", "learned", *(server.url("/", host) for host in range(sites))]
    figures = json.loads(subprocess.run(command, stdout=subprocess.PIPE, check=True).stdout)
    server.close()
    return f"{sites} sites: {figures['items']} items, {figures['crawl, s']:.1f} s of CPU, {figures['peak MB']:.0f} MB"


if __name__ == "__main__":
    for sites in sys.argv[1:] or (100, 1000):
        print(crawl(int(sites)), flush=True)
