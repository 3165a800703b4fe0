"""OAI-PMH 2.0: the requests that a repository checks, the responses it writes, and those a harvester reads."""
