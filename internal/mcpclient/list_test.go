package mcpclient_test

import (
	"fmt"
	"strings"
	"testing"
)

// pages answers tools/list by the JSON of its cursor; the first page has none.
func pages(byCursor map[string]answer) mock {
	return mock{"tools/list": func(c call) { byCursor[string(c.param("cursor").JSON())](c) }}
}

func page(name, cursor string) answer {
	return result(fmt.Sprintf(`{"tools":[{"name":%q}],"nextCursor":%s}`, name, cursor))
}

func TestLists(t *testing.T) {
	for name, c := range map[string]struct {
		mock       mock
		incomplete string
		names      []string
	}{
		"an empty cursor is followed": {pages(map[string]answer{``: page("a", `""`), `""`: page("b", `null`)}), "", []string{"a", "b"}},
		"an empty cursor restarts":    {mock{"tools/list": page("a", `""`)}, "", []string{"a"}},
		"an empty cursor is rejected": {pages(map[string]answer{``: page("a", `""`), `""`: noSuchMethod}), "", []string{"a"}},
		"a cursor repeats":            {mock{"tools/list": page("a", `"x"`)}, "repeats a cursor", []string{"a"}},
		"cursors go round": {
			pages(map[string]answer{``: page("a", `"x"`), `"x"`: page("b", `"y"`), `"y"`: page("c", `"x"`)}),
			"repeats a cursor", []string{"a", "b", "c"},
		},
		"a page fails":       {pages(map[string]answer{``: page("a", `"x"`), `"x"`: raw(500, "")}), "HTTP 500", []string{"a"}},
		"mistyped tools":     {mock{"tools/list": result(`{"tools":[{"name":"a","inputSchema":"x"},{"name":7}]}`)}, "", []string{"a", "7"}},
		"a null list":        {mock{"tools/list": result(`{"tools":null}`)}, "", nil},
		"not a list":         {mock{"tools/list": result(`{"tools":{}}`)}, "an object, not an array", nil},
		"declared but fails": {mock{"tools/list": noSuchMethod}, "-32601", nil},
		"none declared":      {mock{"initialize": result(`{"capabilities":{}}`), "tools/list": noSuchMethod}, "", nil},
	} {
		t.Run(name, func(t *testing.T) { wantList(t, inspect(t, c.mock).Tools, c.incomplete, c.names...) })
	}
}

func TestEndlessListsStopAtALimit(t *testing.T) {
	for _, c := range []struct {
		perPage, itemSize, kept int
		says                    string
	}{
		{1, 0, 200, "more than 200 pages"},
		{600, 0, 5000, "more than 5000 items"},
		{1, 1 << 20, 7, "limit of 8388608 bytes"},
	} {
		got := inspect(t, mock{"tools/list": func(request call) {
			id := request.message.Get("id").Literal()
			items := make([]string, c.perPage)
			for i := range items {
				items[i] = fmt.Sprintf(`{"name":"%s.%d","description":"%s"}`, id, i, strings.Repeat("x", c.itemSize))
			}
			result(fmt.Sprintf(`{"tools":[%s],"nextCursor":%q}`, strings.Join(items, ","), id))(request)
		}}).Tools
		if len(got.Items) != c.kept || !strings.Contains(got.Incomplete, c.says) {
			t.Errorf("kept %d with %q, want %d with %q", len(got.Items), got.Incomplete, c.kept, c.says)
		}
	}
}
