// Package embed turns text into vectors that lie close when the meanings do,
// with a model in the data folder or through an OpenAI-compatible endpoint.
// docs/models.md is its manual.
package embed

import (
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"math"
	"strings"
)

// A Role is the part that a text plays in a search. Some models are trained to
// treat the two differently.
type Role int

// The roles.
const (
	Query Role = iota
	Passage
)

// An Embedder is safe for concurrent use, and computes only on the calling goroutine.
type Embedder interface {
	// Name is the model's name, for people.
	Name() string
	// ID changes whenever the vectors would. It is made of hexadecimal digits.
	ID() string
	// Embed returns a vector of unit length for each text, in order. Of a long
	// text, only the start counts.
	Embed(ctx context.Context, role Role, texts []string) ([][]float32, error)
}

// prompts are put before a text, by its role.
type prompts [2]string

// fingerprint makes an ID of everything that decides the vectors.
func fingerprint(parts ...string) string {
	return fmt.Sprintf("%.12x", sha256.Sum256(fmt.Appendf(nil, "%q", parts)))
}

// clip returns the valid UTF-8 among the first bytes of a text.
func clip(text string, bytes int) string {
	return strings.ToValidUTF8(text[:min(len(text), bytes)], "")
}

// normalize scales a vector to unit length.
func normalize(vector []float32) error {
	var squares float64
	for _, v := range vector {
		squares += float64(v) * float64(v)
	}
	length := math.Sqrt(squares)
	if length == 0 || math.IsNaN(length) || math.IsInf(length, 0) {
		return errors.New("a vector is empty, all zeros or not finite")
	}
	for i, v := range vector {
		vector[i] = float32(float64(v) / length)
	}
	return nil
}
