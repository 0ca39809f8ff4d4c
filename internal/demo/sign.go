package demo

import (
	"strings"
	"time"

	"github.com/vouchdex/vouchdex/verify"
)

const (
	cardFile        = "/.well-known/agent-card.json"
	descriptionFile = "/ad.json"
)

// signCard signs the card, and publishes the key on the same host.
func signCard(algorithm string) step {
	return func(s *site) error {
		keySet, err := s.addSignature(algorithm, s.host)
		s.files[verify.KeySetPath] = keySet
		return err
	}
}

// signCardWithKeyOf signs the card with a key that only another host publishes.
func signCardWithKeyOf(host, algorithm string) step {
	return func(s *site) error {
		keySet, err := s.addSignature(algorithm, host)
		if err != nil {
			return err
		}
		return at(host, put(verify.KeySetPath, keySet))(s)
	}
}

// addSignature signs the card with a new key, and returns the key set that
// keyHost must serve.
func (s *site) addSignature(algorithm, keyHost string) ([]byte, error) {
	key, err := verify.GenerateKey(algorithm)
	if err != nil {
		return nil, err
	}
	s.files[cardFile], err = verify.SignCard(s.files[cardFile], key, "https://"+keyHost+verify.KeySetPath)
	return verify.KeySet(key), err
}

// signDescription adds a proof to the description, and publishes the document
// of the DID that it names.
func signDescription(s *site) error {
	key, err := verify.GenerateKey("EdDSA")
	if err != nil {
		return err
	}
	options := verify.DescriptionOptions{Now: time.Now()}
	publication, err := options.Publication(s.files[descriptionFile], key)
	if err != nil {
		return err
	}
	didFile := strings.TrimPrefix(publication.DID.URL, "https://"+s.host)
	if s.files[didFile], err = publication.DIDDocument(key, options.Now); err != nil {
		return err
	}
	s.files[descriptionFile], err = verify.SignDescription(s.files[descriptionFile], key, options)
	return err
}
