import java.io.*;
import java.nio.file.*;
import java.util.*;
import org.apache.lucene.analysis.Analyzer;
import org.apache.lucene.analysis.en.EnglishAnalyzer;
import org.apache.lucene.document.*;
import org.apache.lucene.index.*;
import org.apache.lucene.search.*;
import org.apache.lucene.store.*;
import org.apache.lucene.util.*;

/** Times Lucene for the library benchmark. library_driver.go describes the commands. */
public class Lucene {
    static final String FIELD = "text";
    static final int TOP = 10;
    static final Analyzer ANALYZER = new EnglishAnalyzer();
    static final BufferedReader INPUT = new BufferedReader(new InputStreamReader(System.in, java.nio.charset.StandardCharsets.UTF_8));

    public static void main(String[] args) throws IOException {
        try (Directory directory = new MMapDirectory(Path.of(args[1]))) {
            if (args[0].equals("load")) {
                load(directory);
            } else {
                search(directory);
            }
        }
    }

    static void load(Directory directory) throws IOException {
        FieldType withoutPositions = new FieldType(TextField.TYPE_NOT_STORED);
        withoutPositions.setIndexOptions(IndexOptions.DOCS_AND_FREQS);
        try (IndexWriter writer = new IndexWriter(directory, new IndexWriterConfig(ANALYZER).setRAMBufferSizeMB(512))) {
            for (String text; (text = INPUT.readLine()) != null; ) {
                writer.addDocument(List.of(new Field(FIELD, text, withoutPositions)));
            }
            writer.forceMerge(1);
        }
    }

    static void search(Directory directory) throws IOException {
        DirectoryReader reader = DirectoryReader.open(directory);
        IndexSearcher searcher = new IndexSearcher(reader);
        searcher.setQueryCache(null);
        QueryBuilder builder = new QueryBuilder(ANALYZER);
        System.out.printf("%d %d %s, analysis included%n", reader.numDocs(), reader.leaves().size(), Version.LATEST);

        for (String line; (line = INPUT.readLine()) != null; ) {
            StringBuilder latencies = new StringBuilder();
            long hits = 0;
            for (String text : line.split("\t")) {
                long began = System.nanoTime();
                Query query = builder.createBooleanQuery(FIELD, text);
                if (query != null) {
                    // Counting stops with the page, so that blocks are skipped from the start.
                    hits += searcher.search(query, new TopScoreDocCollectorManager(TOP, TOP)).scoreDocs.length;
                }
                long took = System.nanoTime() - began;
                latencies.append(' ').append(took);
            }
            System.out.println(hits + latencies.toString());
        }
    }
}
