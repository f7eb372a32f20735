"""Pages of one record each: the facts about each page's subject, and the slots that read them from any such page."""
