"""How `edumesh query` gets an answer, and how it prints one."""
