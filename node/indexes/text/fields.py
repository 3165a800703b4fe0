"""The fields of the index, and the terms that carry a degree."""

from tantivy import Schema, SchemaBuilder

from protocols.search import FACETS


def _schema() -> Schema:
    builder = SchemaBuilder()
    builder.add_text_field("id", stored=True, tokenizer_name="raw", index_option="basic")
    builder.add_text_field("stems", tokenizer_name="whitespace")
    for name in ("graded_stems", "graded_topics", "spellings"):
        builder.add_text_field(name, tokenizer_name="whitespace", index_option="basic")
    for name in FACETS:
        builder.add_text_field(name, fast=True, tokenizer_name="raw", index_option="basic")
    for name in ("stemming", "course", "person", "topic_names"):
        builder.add_text_field(name, tokenizer_name="raw", index_option="basic")
    builder.add_float_field("freshness", fast=True)
    return builder.build()


SCHEMA = _schema()
GRADE = "|"  # between a stem or a topic and its degree; neither can hold it
