"""The examples beside the query editor."""

EXAMPLES = {
    "The commonest topics": """\
SELECT ?topic (COUNT(?resource) AS ?records) WHERE {
  ?resource dcterms:subject ?topic .
}
GROUP BY ?topic ORDER BY DESC(?records) LIMIT 20""",
    "Syllabi, with their courses": """\
SELECT ?syllabus ?course ?institution WHERE {
  ?syllabus dcterms:type em:Syllabus ;
            dcterms:isPartOf/schema:name ?course ;
            dcterms:publisher/schema:name ?institution .
}
ORDER BY ?course LIMIT 100""",
    "Records by institution and type": """\
SELECT ?institution ?type (COUNT(?resource) AS ?records) WHERE {
  ?resource dcterms:type ?type ; dcterms:publisher ?node .
  ?node schema:name ?institution .
}
GROUP BY ?institution ?type ORDER BY ?institution DESC(?records)""",
    "Books that courses ask for": """\
SELECT ?book (COUNT(?syllabus) AS ?syllabi) WHERE {
  ?syllabus dcterms:references ?book .
}
GROUP BY ?book ORDER BY DESC(?syllabi) LIMIT 20""",
    "Exams and their titles (QEL)": """\
?(Exam, Title) :- qel:s(Exam, dcterms:type, em:Exam),
                  qel:s(Exam, dcterms:title, Title).""",
    "A word in the title or a topic (QEL)": """\
named(X, Name) :- qel:s(X, dcterms:title, Name).
named(X, Name) :- qel:s(X, dcterms:subject, T), qel:s(T, skos:prefLabel, Name).
?(X, Name) :- named(X, Name), qel:like(Name, '%algebra%').""",
}
