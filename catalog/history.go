package catalog

import "time"

// A Revision is one step in an entry's history.
type Revision struct {
	// Number counts an entry's revisions from 1.
	Number     uint64    `json:"number"`
	Digest     Digest    `json:"revision"`
	Version    string    `json:"version,omitempty"`
	ObservedAt time.Time `json:"observed_at"`
}

// A KeyChange is a change in the keys that sign an entry. It is recorded even
// when the new signature verifies, since whoever takes over a site can sign too.
type KeyChange struct {
	Kind KeyChangeKind `json:"kind"`
	// Keys and Previous are the thumbprints after and before the change.
	Keys       []string  `json:"keys"`
	Previous   []string  `json:"previous"`
	Signature  Signature `json:"signature"`
	Revision   Digest    `json:"revision"`
	ObservedAt time.Time `json:"observed_at"`
}

// KeyChangeKind says how a set of signing keys changed.
type KeyChangeKind string

// The kinds of key change.
const (
	// KeysFirstSeen: the entry is signed for the first time.
	KeysFirstSeen KeyChangeKind = "first-seen"
	// KeysRotated: keys came or went, but one that signed before still does.
	KeysRotated KeyChangeKind = "rotated"
	// KeysReplaced: none of the keys that sign now signed last time.
	KeysReplaced KeyChangeKind = "replaced"
	// KeysWithdrawn: no key that counts signs any longer.
	KeysWithdrawn KeyChangeKind = "withdrawn"
	// KeysRestored: after a withdrawal, a key that signed before it signs again.
	KeysRestored KeyChangeKind = "restored"
)

// A RevisionPage is a page of an entry's history, newest first.
type RevisionPage struct {
	Revisions  []RevisionChanges `json:"revisions"`
	NextCursor string            `json:"next_cursor"`
}

// RevisionChanges is a revision, and how it differs from the one before. The
// first revision has no changes, nor has one that is too old to have its body.
type RevisionChanges struct {
	Revision
	Changes []Change `json:"changes,omitempty"`
}

// A Diff is how two revisions differ.
type Diff struct {
	From    Revision `json:"from"`
	To      Revision `json:"to"`
	Changes []Change `json:"changes"`
}

// A Change is one difference. Its text spells out what cannot be seen, as in
// \n and \u200B, and doubles a backslash.
type Change struct {
	// Path names the member. An item of a list goes by its id, URL or name.
	Path   string     `json:"path"`
	Kind   ChangeKind `json:"kind"`
	Before string     `json:"before,omitempty"`
	After  string     `json:"after,omitempty"`
}

// ChangeKind says what became of a member.
type ChangeKind string

// The kinds of change.
const (
	Added     ChangeKind = "added"
	Removed   ChangeKind = "removed"
	Changed   ChangeKind = "changed"
	Reordered ChangeKind = "reordered"
)
