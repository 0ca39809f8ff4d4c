package main

import (
	"errors"
	"fmt"
	"io/fs"
	"os"

	"github.com/vouchdex/vouchdex/verify"
	"github.com/vouchdex/vouchdex/verify/key"
)

type keygenCommand struct {
	Out       string `short:"o" default:"signing-key.jwk" placeholder:"FILE" help:"Where to write the private key (${default}). It is never overwritten."`
	Algorithm string `name:"alg" default:"EdDSA" enum:"EdDSA,ES256,ES384,ES512,RS256,RS384,RS512,PS256,PS384,PS512" help:"One of ${enum}. Every A2A and ANP SDK can check the first."`
	output
}

type newKey struct {
	File       string `json:"file"`
	Algorithm  string `json:"algorithm"`
	Thumbprint string `json:"thumbprint"`
}

func (c *keygenCommand) Run() error {
	k, err := writeNewKey(c.Out, c.Algorithm)
	if err != nil {
		return err
	}
	return printResult(c.output, newKey{c.Out, k.Algorithm, k.Public.Thumbprint()}, func(s *screen, k newKey) {
		s.fields("", "Private key", k.File, "Algorithm", k.Algorithm, "Thumbprint", k.Thumbprint)
		s.line("Keep the file secret. Next: registry sign FILE --key %s", k.File)
	})
}

func writeNewKey(path, algorithm string) (*key.Private, error) {
	k, err := verify.GenerateKey(algorithm)
	if err != nil {
		return nil, err
	}
	jwk, err := k.JOSE().MarshalJSON()
	if err != nil {
		return nil, err
	}
	return k, createSecret(path, append(jwk, '\n'))
}

// createSecret writes a new file that only its owner can read.
func createSecret(path string, content []byte) error {
	file, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o600)
	if errors.Is(err, fs.ErrExist) {
		return fmt.Errorf("%s exists, and a key is never overwritten: choose another file with --out", path)
	}
	if err != nil {
		return err
	}
	_, err = file.Write(content)
	if err = errors.Join(err, file.Close()); err != nil {
		os.Remove(path) // half a key would block the next attempt
	}
	return err
}
