"""Class HMMs after Thompson, Smarr, Nguyen and Manning: each state emits a word and belongs to a field."""
