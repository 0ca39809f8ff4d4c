package jsondoc_test

import (
	"bytes"
	"errors"
	"strings"
	"testing"

	"github.com/vouchdex/vouchdex/internal/jsondoc"
)

func TestKeepsWhatAStructWouldLose(t *testing.T) {
	const text = `{"name":"a","Name":"b","n":100.0,"list":[true,null,"\u00e9"]}`
	doc, err := jsondoc.Parse([]byte("\uFEFF " + text + "\r\n"))
	if err != nil {
		t.Fatal(err)
	}
	for _, c := range []struct{ got, want string }{
		{doc.Get("name").Text(), "a"},
		{doc.Get("n").Literal(), "100.0"},
		{doc.Get("n").Text(), ""},
		{doc.Get("missing").Get("deeper").Kind().String(), "missing"},
		{doc.First("absent", "Name").Text(), "b"},
		{string(doc.JSON()), `{"name":"a","Name":"b","n":100.0,"list":[true,null,"é"]}`},
		{string(doc.Canonical()), `{"Name":"b","list":[true,null,"é"],"n":100,"name":"a"}`},
		{string(doc.Without("list", "Name").With("n", jsondoc.NewArray(jsondoc.NewBool(false))).JSON()), `{"name":"a","n":[false]}`},
		{doc.Get("n").Literal(), "100.0"}, // With and Without made copies
	} {
		if c.got != c.want {
			t.Errorf("got %s, want %s", c.got, c.want)
		}
	}
}

func TestRefusalsNameTheCause(t *testing.T) {
	for text, want := range map[string]string{
		``:                       "empty or truncated",
		`{"a":[1,`:               "empty or truncated",
		"{\n  \"a\": nope}":      "line 2, column 9",
		`<html>`:                 "not JSON: invalid character '<'",
		`{} {}`:                  "more text follows the document at column 4",
		`{"a":{"b":1,"b":2}}`:    `duplicate member "/a/b"`,
		"\"\xff\"":               "invalid UTF-8",
		strings.Repeat("[", 101): "nested deeper than 100",
		"[" + strings.Repeat("0,", jsondoc.MaxValues) + "0]": "more than 300000 values",
	} {
		if _, err := jsondoc.Parse([]byte(text)); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("Parse(%.30q) = %v, want an error with %q", text, err, want)
		}
	}
}

func FuzzParse(f *testing.F) {
	f.Add([]byte(`{"a":[1,2.50,{"b":null}],"c":"\ud83d\ude00"}`))
	f.Add([]byte(`{"a":1,"a":2}`))
	f.Fuzz(func(t *testing.T, data []byte) {
		doc, err := jsondoc.Parse(data)
		if errors.Is(err, jsondoc.ErrDuplicate) {
			doc, err = jsondoc.ParseAmbiguous(data)
		}
		if err != nil {
			return
		}
		again, err := jsondoc.ParseAmbiguous(doc.JSON())
		if err != nil || !bytes.Equal(again.JSON(), doc.JSON()) {
			t.Errorf("%s reads back as %s, %v", doc.JSON(), again.JSON(), err)
		}
	})
}
