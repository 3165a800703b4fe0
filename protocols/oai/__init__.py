"""OAI-PMH 2.0: checking requests, writing responses, and reading those of other repositories."""
