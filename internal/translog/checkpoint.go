package translog

import (
	"crypto/ed25519"
	"errors"
	"fmt"
	"strconv"
	"strings"

	"golang.org/x/mod/sumdb/note"
	"golang.org/x/mod/sumdb/tlog"
)

// CheckpointPath is where a log serves its latest checkpoint, beside "tile/".
const CheckpointPath = "checkpoint"

// A Checkpoint is a log's signed word on its size and content.
type Checkpoint struct {
	Origin string
	Size   int64
	Root   tlog.Hash
	// Signed is the checkpoint as it was served, which is the form to save.
	Signed []byte
}

// text stands in for [tlog.FormatTree], whose origin is always Go's own log.
func (c Checkpoint) text() string { return fmt.Sprintf("%s\n%d\n%s\n", c.Origin, c.Size, c.Root) }

// A Signer signs the checkpoints of one log.
type Signer struct {
	// VerifierKey is what an auditor needs: the origin and the public key.
	VerifierKey string
	signer      noteSigner
}

// noteSigner takes its name and key hash from the matching verifier.
type noteSigner struct {
	note.Verifier
	key ed25519.PrivateKey
}

func (n noteSigner) Sign(text []byte) ([]byte, error) { return ed25519.Sign(n.key, text), nil }

// NewSigner returns the signer for an origin, which should be the log's URL
// without its scheme, such as "registry.example.com/log".
func NewSigner(origin string, key ed25519.PrivateKey) (*Signer, error) {
	verifierKey, err := note.NewEd25519VerifierKey(origin, key.Public().(ed25519.PublicKey))
	if err != nil {
		return nil, fmt.Errorf("the log's key: %w", err)
	}
	verifier, err := note.NewVerifier(verifierKey)
	if err != nil {
		return nil, fmt.Errorf("the log's origin %q must not be empty, nor hold a space or a plus", origin)
	}
	return &Signer{verifierKey, noteSigner{verifier, key}}, nil
}

// Checkpoint signs the log as it stands. Storage must show only what is
// committed: a checkpoint of leaves that are then rolled back proves a fork.
func (s *Signer) Checkpoint(storage Storage) (Checkpoint, error) {
	c := Checkpoint{Origin: s.signer.Name(), Size: Size(storage)}
	var err error
	if c.Root, err = tlog.TreeHash(c.Size, storedHashes(storage)); err != nil {
		return Checkpoint{}, err
	}
	c.Signed, err = note.Sign(&note.Note{Text: c.text()}, s.signer)
	return c, err
}

// OpenCheckpoint checks that the log with a verifier key signed a checkpoint.
// It ignores other signatures, such as those of witnesses.
func OpenCheckpoint(signed []byte, verifierKey string) (Checkpoint, error) {
	verifier, err := note.NewVerifier(strings.TrimSpace(verifierKey))
	if err != nil {
		return Checkpoint{}, fmt.Errorf("the log's key is not of the form origin+hash+key: %w", err)
	}
	opened, err := note.Open(signed, note.VerifierList(verifier))
	if err != nil {
		return Checkpoint{}, fmt.Errorf("%w: the checkpoint is not signed by the key of %q: %w", ErrTampered, verifier.Name(), err)
	}
	c := Checkpoint{Origin: verifier.Name(), Signed: signed}
	if lines := strings.SplitN(opened.Text, "\n", 4); len(lines) == 4 {
		var sizeErr, rootErr error
		c.Size, sizeErr = strconv.ParseInt(lines[1], 10, 64)
		c.Root, rootErr = tlog.ParseHash(lines[2])
		err = errors.Join(sizeErr, rootErr)
	}
	if err != nil || c.Size < 0 || c.Size > maxSize || !strings.HasPrefix(opened.Text, c.text()) {
		return Checkpoint{}, fmt.Errorf("%w: the signed text is not a checkpoint of %q", ErrTampered, c.Origin)
	}
	return c, nil
}

// maxSize is far beyond any real log, and keeps tlog's indexes from overflowing.
const maxSize = 1 << 56
