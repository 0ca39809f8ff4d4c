package crawler_test

import (
	"errors"
	"io"
	"strings"
	"testing"
	"testing/iotest"

	"golang.org/x/text/encoding/unicode"

	"github.com/vouchdex/vouchdex/crawler"
	"github.com/vouchdex/vouchdex/internal/jsondoc"
)

// split gives each document as "source JSON", and each error as "source !code".
func split(name string, r io.Reader) []string {
	var out []string
	for doc, err := range crawler.Split(name, r) {
		if err != nil {
			out = append(out, doc.Source+" !"+crawler.Unreadable(err).Code)
		} else {
			out = append(out, doc.Source+" "+strings.TrimSpace(string(doc.JSON)))
		}
	}
	return out
}

func TestSplit(t *testing.T) {
	deep := strings.Repeat(`{"a":`, 200) + "1" + strings.Repeat("}", 200)
	large := `{"a":"` + strings.Repeat("x", crawler.MaxDocument) + `"}`
	utf16, _ := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String("{\"a\":\"é\"}\r\n{}\r\n")
	for _, test := range []struct {
		about, name, content string
		want                 []string
	}{
		{"one descriptor", "f.json", "\uFEFF{\"a\":1}\r\n", []string{`f.json {"a":1}`}},
		{"an array", "f.json", ` [{"a":1}, {"a":2}] `, []string{`f.json#1 {"a":1}`, `f.json#2 {"a":2}`}},
		{"an API page", "f.json", `{"metadata":{},"servers":[{"server":{}}]}`, []string{`f.json#1 {"server":{}}`}},
		{"servers that are no page", "f.json", `{"info":{},"servers":[{}]}`, []string{`f.json {"info":{},"servers":[{}]}`}},
		{"lines", "F.JSONL", "{}\r\n\r\n \r\n{\"servers\":[1]}", []string{"F.JSONL:1 {}", "F.JSONL:4#1 1"}},
		{"lines under another name", "-", "\n{}\n{}\n", []string{"-:2 {}", "-:3 {}"}},
		{"UTF-16", "f.ndjson", utf16, []string{`f.ndjson:1 {"a":"é"}`, "f.ndjson:2 {}"}},
		{"bad lines", "f.jsonl", "{\"a\":\nhello\n" + deep + "\n" + large + "\n{} {}\n{\"a\":\"\xff\"}\n{}", []string{
			"f.jsonl:1 !unreadable", "f.jsonl:2 !unreadable", "f.jsonl:3 !too_deep", "f.jsonl:4 !too_large",
			"f.jsonl:5 !unreadable", "f.jsonl:6 !unreadable", "f.jsonl:7 {}",
		}},
		{"bad items", "f.json", "[" + deep + "," + large + ",{}]", []string{"f.json#1 !too_deep", "f.json#2 !too_large", "f.json#3 {}"}},
		{"a truncated array", "f.json", `[{},{"a":`, []string{"f.json#1 {}", "f.json#2 !unreadable"}},
		{"text after an array", "f.json", `[] x`, []string{"f.json !unreadable"}},
		{"an empty file", "f.json", "", []string{"f.json !unreadable"}},
		{"a repeated member, which Import judges", "f.json", `{"a":1,"a":2}`, []string{`f.json {"a":1,"a":2}`}},
		{"YAML", "f.YML", "\uFEFFa: 1.0\r\n---\r\n# nothing\r\n---\r\nb: [\r\n---\r\n- c: 'true'\r\n...\r\n", []string{
			`f.YML {"a":1.0}`, "f.YML:4 !unreadable", `f.YML:6#1 {"c":"true"}`,
		}},
		{"a YAML directive", "f.yaml", "%YAML 1.2\n---\na: |\n  ---\n", []string{`f.yaml:2 {"a":"---\n"}`}},
		{"large YAML", "f.yaml", "a: " + large + "\n---\nb: 2", []string{"f.yaml !too_large", `f.yaml:2 {"b":2}`}},
	} {
		equal(t, test.about, split(test.name, strings.NewReader(test.content)), test.want)
	}
}

func TestSplitReportsAFailedRead(t *testing.T) {
	broken := errors.New("disk on fire")
	for _, name := range []string{"f.json", "f.jsonl", "f.yaml"} {
		for _, start := range []string{"[{},", "{}\n"} {
			reported := false
			for _, err := range crawler.Split(name, io.MultiReader(strings.NewReader(start), iotest.ErrReader(broken))) {
				reported = reported || errors.Is(err, broken)
			}
			if !reported {
				t.Errorf("%s starting %q: the read error was lost", name, start)
			}
		}
	}
}

func TestSplitStopsWhenAsked(*testing.T) {
	for name, content := range map[string]string{"f.json": "[{},{},", "f.jsonl": "[{},{}]\n{}", "f.yaml": "a: 1\n---\nb: 2"} {
		for range crawler.Split(name, strings.NewReader(content)) {
			break // the runtime panics if Split goes on
		}
	}
}

func TestIsDescriptorFile(t *testing.T) {
	for name, want := range map[string]bool{
		"a/card.JSON": true, "all.jsonl": true, ".well-known/agent.json": true, "x.yml": true,
		"README.md": false, "json": false, "a/._card.json": false,
	} {
		equal(t, name, crawler.IsDescriptorFile(name), want)
	}
}

func FuzzSplitAndImport(f *testing.F) {
	for _, seed := range []string{
		card("Tides"), description("Inn", chatInterface), "name: a.b/c\nversion: 1\n---\n- &a {x: *a}",
		`{"servers":[{"server":{"name":"a.b/c","packages":[{"identifier":"p","packageArguments":["--key","k"]}]}}]}`,
	} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, content string) {
		for _, name := range []string{"f.json", "f.jsonl", "f.yaml"} {
			for doc, err := range crawler.Split(name, strings.NewReader(content)) {
				if err == nil {
					checkImport(t, doc)
				}
			}
		}
	})
}

func checkImport(t *testing.T, doc crawler.Document) {
	if _, err := jsondoc.ParseAmbiguous(doc.JSON); err != nil {
		t.Fatalf("Split gave %q: %v", doc.JSON, err)
	}
	obs, findings := new(crawler.Crawler).Import(doc)
	if (obs == nil) == (len(findings) == 0) {
		t.Fatalf("Import gave %v and %v, want one of them", obs, findings)
	}
	if obs == nil {
		return
	}
	if _, err := obs.Entry.Body().Encode(); err != nil {
		t.Fatal(err)
	}
}
