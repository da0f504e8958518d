"""Times Tantivy on the terms that haima made. It reads [text, terms] pairs from a file, and answers each line of
queries on standard input with the milliseconds of each."""
import json
import sys
import time

import tantivy

with open(sys.argv[1], encoding="utf-8") as file:
    passages = json.load(file)

builder = tantivy.SchemaBuilder()
builder.add_text_field("terms", tokenizer_name="whitespace", index_option="freq")
builder.add_bytes_field("text", stored=True)
schema = builder.build()
index = tantivy.Index(schema, path=sys.argv[2])
writer = index.writer(num_threads=1)
for text, terms in passages:
    writer.add_document(tantivy.Document(terms=terms, text=text.encode()))
writer.commit()
writer.wait_merging_threads()
index.reload()
searcher = index.searcher()
clock = time.process_time if sys.argv[3] == "cpu" else time.perf_counter


def milliseconds(terms: list[str]) -> float:
    started = clock()
    clauses = [(tantivy.Occur.Should, tantivy.Query.term_query(schema, "terms", term, "freq")) for term in terms]
    for _, address in searcher.search(tantivy.Query.boolean_query(clauses), 10, count=False).hits:
        searcher.doc(address)["text"][0].decode()
    return (clock() - started) * 1000


print("ready", flush=True)
for line in sys.stdin:
    print(json.dumps([milliseconds(terms) for terms in json.loads(line)]), flush=True)
