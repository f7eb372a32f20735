"""All that runs for each page: the plan, the code generator and the readers."""
