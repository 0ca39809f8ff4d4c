"""Times Tantivy for the library benchmark. library_driver.go describes the commands."""

import sys
from importlib.metadata import version
from statistics import median
from time import perf_counter_ns

from tantivy import Document, Filter, Index, Occur, Query, SchemaBuilder, TextAnalyzerBuilder, Tokenizer

FIELD = "text"
TOP = 10
# Room for a million agents in one segment, since the bindings cannot force a merge.
WRITER_BYTES = 3_000_000_000

analyzer = (
    TextAnalyzerBuilder(Tokenizer.simple())
    .filter(Filter.lowercase())
    .filter(Filter.stopword("english"))
    .filter(Filter.stemmer("english"))
    .build()
)
schema = SchemaBuilder().add_text_field(FIELD, tokenizer_name="english", index_option="freq").build()


def load(index):
    writer = index.writer(heap_size=WRITER_BYTES, num_threads=1)
    for text in sys.stdin:
        document = Document()
        document.add_text(FIELD, text)
        writer.add_document(document)
    writer.commit()
    writer.wait_merging_threads()


def parse(text):
    terms = analyzer.analyze(text)
    return Query.boolean_query([(Occur.Should, Query.term_query(schema, FIELD, term, "freq")) for term in terms])


def timed(searcher, query):
    # The bindings always collect through a MultiCollector, which scores every match.
    began = perf_counter_ns()
    result = searcher.search(query, TOP, False)
    return perf_counter_ns() - began, len(result.hits)


def search(index):
    searcher = index.searcher()
    overhead = median(timed(searcher, Query.empty_query())[0] for _ in range(1000)) / 1000
    note = f"{version('tantivy')}, analysis left out, no skipping of blocks; a call from Python that matches nothing takes {overhead:.1f} us"
    print(searcher.num_docs, searcher.num_segments, note, flush=True)

    for line in sys.stdin:
        # The queries are built before the clock starts, as that would mostly time Python.
        queries = [parse(text) for text in line.split("\t")]
        latencies, hits = zip(*(timed(searcher, query) for query in queries))
        print(sum(hits), *latencies, flush=True)


if __name__ == "__main__":
    command, folder = sys.argv[1:]
    index = Index(schema, folder)
    index.register_tokenizer("english", analyzer)
    {"load": load, "search": search}[command](index)
