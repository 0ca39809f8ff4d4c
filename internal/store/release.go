package store

import (
	"bytes"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/vouchdex/vouchdex/catalog"
)

// A Release is one published version of an MCP server, with its server.json.
type Release struct {
	catalog.Release
	Source jsontext.Value `json:"source"`
}

// PutRelease stores a version of a server, in place of any of the same name.
func (tx *Tx) PutRelease(id catalog.ID, release Release) {
	key := entryKey(id, releaseRow, string(hashedKey(release.Version)))
	if data, err := json.Marshal(&release); tx.check(key, err) && !bytes.Equal(data, tx.document(key)) {
		tx.putDocument(key, data)
	}
}

// Releases returns every stored version of a server, in no useful order.
func (tx *Tx) Releases(id catalog.ID) []Release {
	var releases []Release
	for key := range tx.kv.Scan(entriesBucket, entryKey(id, releaseRow, ""), nil) {
		if release, ok := decode[Release](tx, key, tx.document(key)); ok {
			releases = append(releases, release)
		}
	}
	return releases
}
