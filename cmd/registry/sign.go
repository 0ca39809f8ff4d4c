package main

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"net/url"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/vouchdex/vouchdex/catalog"
	"github.com/vouchdex/vouchdex/internal/jsondoc"
	"github.com/vouchdex/vouchdex/internal/protocol/a2a"
	"github.com/vouchdex/vouchdex/internal/protocol/anp"
	"github.com/vouchdex/vouchdex/verify"
	"github.com/vouchdex/vouchdex/verify/did"
	"github.com/vouchdex/vouchdex/verify/key"
)

// maxSignedFile is far above any descriptor that a registry would fetch.
const maxSignedFile = 16 << 20

type signCommand struct {
	File string `arg:"" help:"An A2A card or an ANP description, in JSON."`
	Key  string `default:"signing-key.jwk" placeholder:"FILE" help:"The private key (${default}): a JWK from keygen, or PKCS #8 in PEM."`
	URL  string `help:"Where the document will be served. By default, the well-known path on a card's first endpoint, or a description's own url."`
	DID  string `name:"did" help:"The DID that signs a description. By default, its own, or else a new did:wba beside its URL."`
	Out  string `short:"o" default:"signed" placeholder:"DIR" help:"The folder to write (${default}), laid out as the site's root."`
	output
}

// A signing is what sign made, and where it must go.
type signing struct {
	Protocol   catalog.Protocol `json:"protocol"`
	Thumbprint string           `json:"thumbprint"`
	DID        string           `json:"did,omitempty"`
	// DIDDigest is what an operator pins the DID's document by.
	DIDDigest catalog.Digest `json:"did_document_digest,omitempty"`
	// Files has the signed document first.
	Files []siteFile `json:"files"`
}

type siteFile struct {
	Path    string `json:"path"`
	URL     string `json:"url"`
	content []byte
}

func (c *signCommand) Run() error {
	k, err := readPrivateKey(c.Key)
	if err != nil {
		return err
	}
	doc, err := readLimited(c.File)
	if err != nil {
		return err
	}
	result, err := c.sign(doc, k)
	if err != nil {
		return fmt.Errorf("%s: %w", c.File, err)
	}
	result.Thumbprint = k.Public.Thumbprint()
	for _, file := range result.Files {
		if err := file.write(c.Key); err != nil {
			return err
		}
	}
	return printResult(c.output, result, printSigning)
}

func (c *signCommand) sign(doc []byte, k *key.Private) (*signing, error) {
	root, err := jsondoc.Parse(doc)
	switch {
	case err != nil:
		return nil, err
	case anp.Reader.Recognize(root):
		return c.signDescription(doc, k)
	case !a2a.Reader.Recognize(root):
		return nil, errors.New("it is neither an A2A card nor an ANP description")
	case c.DID != "":
		return nil, errors.New("it is an A2A card, and --did is for ANP descriptions")
	}
	place := c.URL
	if endpoints := a2a.Reader.Read(root, "").Profile.Endpoints; place == "" && len(endpoints) > 0 {
		place = catalog.Origin(endpoints[0].URL) + a2a.CardPaths[0]
	}
	return c.signCard(doc, k, place)
}

func (c *signCommand) signCard(doc []byte, k *key.Private, place string) (*signing, error) {
	card, err := c.fileAt(place)
	if err != nil {
		return nil, err
	}
	keys, err := c.fileAt(catalog.Origin(card.URL) + verify.KeySetPath)
	if err != nil {
		return nil, err
	}
	var set key.Set
	if keys.content != nil {
		if set, err = key.ParseSet(keys.content); err != nil {
			return nil, fmt.Errorf("adding the key to %s: %w", keys.Path, err)
		}
	}
	keys.content = set.With(k).JSON()
	card.content, err = verify.SignCard(doc, k, keys.URL)
	return &signing{Protocol: catalog.A2A, Files: []siteFile{card, keys}}, err
}

func (c *signCommand) signDescription(doc []byte, k *key.Private) (*signing, error) {
	options := verify.DescriptionOptions{URL: c.URL, DID: c.DID, Now: time.Now()}
	publication, err := options.Publication(doc, k)
	if err != nil {
		return nil, fmt.Errorf("%w (see --url and --did)", err)
	}
	description, err := c.fileAt(publication.URL)
	if err != nil {
		return nil, err
	}
	if description.content, err = verify.SignDescription(doc, k, options); err != nil {
		return nil, err
	}
	identity, digest, err := c.didFile(publication, k, options.Now)
	if err != nil {
		return nil, err
	}
	return &signing{Protocol: catalog.ANP, DID: publication.DID.String(), DIDDigest: digest, Files: []siteFile{description, identity}}, nil
}

// didFile returns the DID's document. One that is already in the folder is
// kept as it is: it may list other keys and services, or be pinned.
func (c *signCommand) didFile(p verify.Publication, k *key.Private, now time.Time) (siteFile, catalog.Digest, error) {
	fresh, err := p.DIDDocument(k, now)
	if err != nil {
		return siteFile{}, "", err
	}
	file, err := c.fileAt(p.DID.URL)
	if err != nil {
		return siteFile{}, "", err
	}
	if file.content == nil {
		file.content = fresh
	}
	doc, err := did.Read(p.DID, file.content)
	if err != nil {
		return siteFile{}, "", fmt.Errorf("%s: %w", file.Path, err)
	}
	if method, err := doc.Method(p.DID.KeyID(), did.Assertion); err != nil || !method.Authorized || method.Key.Thumbprint() != k.Public.Thumbprint() {
		return siteFile{}, "", fmt.Errorf("%s does not list this key as the assertionMethod %s: add it, or move the file away", file.Path, p.DID.KeyID())
	}
	return file, doc.Digest(), nil
}

// fileAt returns the file for a URL, with what it holds now if it exists.
func (c *signCommand) fileAt(rawURL string) (siteFile, error) {
	normalized, err := catalog.NormalizeURL(rawURL)
	if err != nil || !strings.HasPrefix(normalized, "https://") {
		return siteFile{}, errors.New("a signature counts only over HTTPS: give the document's https:// address with --url")
	}
	u, err := url.Parse(normalized)
	if err != nil {
		return siteFile{}, err
	}
	folder, name := filepath.Split(strings.TrimPrefix(u.Path, "/"))
	local := folder + cmp.Or(name, "index.json")
	if !filepath.IsLocal(local) {
		return siteFile{}, fmt.Errorf("the path of %s would leave the folder %s", normalized, c.Out)
	}
	file := siteFile{Path: filepath.Join(c.Out, local), URL: normalized}
	if file.content, err = readLimited(file.Path); errors.Is(err, fs.ErrNotExist) {
		err = nil
	}
	return file, err
}

func (f siteFile) write(keyPath string) error {
	secret, _ := os.Stat(keyPath)
	if existing, err := os.Stat(f.Path); err == nil && os.SameFile(existing, secret) {
		return fmt.Errorf("%s is the private key, which is never overwritten", f.Path)
	}
	if err := os.MkdirAll(filepath.Dir(f.Path), 0o755); err != nil {
		return err
	}
	return os.WriteFile(f.Path, f.content, 0o644)
}

func readPrivateKey(path string) (*key.Private, error) {
	data, err := readLimited(path)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, fmt.Errorf(`there is no key at %s: make one with "registry keygen", or name one with --key`, path)
	}
	if err != nil {
		return nil, err
	}
	k, err := key.ParsePrivate(data)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	return k, nil
}

func readLimited(path string) ([]byte, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	data, err := io.ReadAll(io.LimitReader(file, maxSignedFile+1))
	if len(data) > maxSignedFile {
		return nil, fmt.Errorf("%s is larger than %d MiB", path, maxSignedFile>>20)
	}
	return data, err
}

func printSigning(s *screen, result *signing) {
	s.fields("", "Key", result.Thumbprint, "DID", result.DID, "DID document", string(result.DIDDigest))
	for _, file := range result.Files {
		s.fields("", "Serve", file.Path, "  at", file.URL)
	}
	if document, keys := result.Files[0], result.Files[1]; catalog.Origin(document.URL) != catalog.Origin(keys.URL) {
		s.line("These are on different origins, so the signature will count only where the DID is pinned.")
	}
	s.line("Then: registry check %s", result.Files[0].URL)
}
