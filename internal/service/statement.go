package service

import (
	"context"
	"time"

	"github.com/go-json-experiment/json"

	"github.com/vouchdex/vouchdex/catalog"
	"github.com/vouchdex/vouchdex/internal/store"
	"github.com/vouchdex/vouchdex/verify"
	"github.com/vouchdex/vouchdex/verify/key"
)

// statementLifetime is how long a client may rely on a signed answer, and so
// how long a revoked identity can still be shown.
const statementLifetime = time.Hour

// signingKeySetting holds the key in the store, so that replicas and restored
// backups sign as the same registry.
const signingKeySetting = "signing-key"

func loadSigningKey(ctx context.Context, s *store.Store) (*key.Private, error) {
	var stored string
	err := s.Update(ctx, func(tx *store.Tx) error {
		if stored = tx.Setting(signingKeySetting); stored != "" {
			return nil
		}
		fresh, err := verify.GenerateKey("EdDSA")
		if err != nil {
			return err
		}
		encoded, err := fresh.JOSE().MarshalJSON()
		stored = string(encoded)
		tx.PutSetting(signingKeySetting, stored)
		return err
	})
	if err != nil {
		return nil, err
	}
	return key.ParsePrivate([]byte(stored))
}

// KeySet returns the JSON Web Key Set under which the registry signs.
func (s *Service) KeySet(caller Caller) ([]byte, error) {
	return verify.KeySet(s.signingKey), s.Admit(caller)
}

// IdentityStatement is [Service.Identities] as an expiring JWS, which a client
// can keep, pass on and check offline.
func (s *Service) IdentityStatement(ctx context.Context, caller Caller, query IdentityQuery) (string, error) {
	page, err := s.Identities(ctx, caller, query)
	if err != nil {
		return "", err
	}
	claims, err := json.Marshal(catalog.IdentityClaims{Issuer: s.options.PublicURL, Subject: query.Subject, IdentityPage: page})
	if err != nil {
		return "", err
	}
	return verify.SignStatement(claims, s.signingKey, catalog.IdentityStatement, s.options.Now(), statementLifetime)
}
