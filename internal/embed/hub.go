package embed

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"io/fs"
	"net/http"
	"regexp"
	"strconv"
	"strings"

	"github.com/vouchdex/vouchdex/catalog"
	"github.com/vouchdex/vouchdex/internal/fetch"
)

// DefaultModel is fetched at one revision, and only with the digests below.
const DefaultModel = "sentence-transformers/all-MiniLM-L6-v2"

const (
	defaultHub      = "https://huggingface.co"
	defaultRevision = "1110a243fdf4706b3f48f1d95db1a4f5529b4d41"
)

var defaultDigests = map[string]string{
	configFile:    "953f9c0d463486b10a6871cc2fd59f223b2c70184f49815e7efbcab5d8908b41",
	modulesFile:   "84e40c8e006c9b1d6c122e02cba9b02458120b5fb0c87b746c41e0207cf642cf",
	poolingFile:   "4be450dde3b0273bb9787637cfbd28fe04a7ba6ab9d36ac48e92b11e350ffc23",
	lengthFile:    "fc1993fde0a95c24ec6c022539d41cf6e2f7c9721e5415d6fb6897472a9cd4b7",
	promptsFile:   "061ca9d39661d6c6d6de5ba27f79a1cd5770ea247f8d46412a68a498dc5ac9f3",
	tokenizerFile: "be50c3628f2bf5bb5e3a7f17b1f74611b2561a3a27eeab05e5aa30f411572037",
	weightsFile:   "53aa51172d142c89d9012cce15ae4d6cc0ca6895895114379cacb4fab128d9db",
}

var (
	modelName = regexp.MustCompile(`^\w[\w.-]*/\w[\w.-]*$`)
	commit    = regexp.MustCompile(`^[0-9a-f]{40}$`)
)

// A Hub is Hugging Face, or a mirror of it.
type Hub struct {
	// URL is Hugging Face's when empty.
	URL string
	// Token is for private models. It goes to the hub's own origin only.
	Token string
}

// Source returns the source for a model named as owner/name.
func (h Hub) Source(name string, fetcher *fetch.Client) (Source, error) {
	if !modelName.MatchString(name) {
		return Source{}, fmt.Errorf("%q is neither a folder nor a model's name, such as %s", name, DefaultModel)
	}
	base, err := catalog.NormalizeURL(cmp.Or(h.URL, defaultHub))
	if err != nil {
		return Source{}, fmt.Errorf("HF_ENDPOINT: %w", err)
	}
	r := &repository{service: fetcher.Service(base), header: bearer(strings.TrimSpace(h.Token)), revision: "main"}
	source := Source{Name: name, Open: r.open}
	if strings.EqualFold(name, DefaultModel) {
		source.Name, source.Digests, r.revision = DefaultModel, defaultDigests, defaultRevision
	}
	r.url = strings.TrimRight(base, "/") + "/" + source.Name
	return source, nil
}

type repository struct {
	service       *fetch.Service
	header        http.Header
	url, revision string
}

func (r *repository) open(ctx context.Context, file string) (io.ReadCloser, int64, error) {
	stream, err := r.service.Open(ctx, fetch.Request{URL: r.url + "/resolve/" + r.revision + "/" + file, Header: r.header, MaxBytes: maxWeightsBytes})
	if err != nil {
		return nil, 0, err
	}
	if !stream.OK() {
		stream.Close()
		return nil, 0, hubError(file, stream.Status)
	}
	// The other files come from the same commit, even if the branch moves meanwhile.
	if answered := stream.Header.Get("X-Repo-Commit"); !commit.MatchString(r.revision) && commit.MatchString(answered) {
		r.revision = answered
	}
	size, _ := strconv.ParseInt(stream.Header.Get("Content-Length"), 10, 64)
	return stream, cmp.Or(size, -1), nil
}

func hubError(file string, status int) error {
	switch {
	case status == http.StatusNotFound && file != configFile:
		return fs.ErrNotExist
	case status == http.StatusNotFound, status == http.StatusUnauthorized, status == http.StatusForbidden:
		return fmt.Errorf("the hub has no such model, or refuses it (HTTP %d): check the name, and HF_TOKEN if the model is private", status)
	default:
		return fmt.Errorf("the hub answered HTTP %d", status)
	}
}

func bearer(secret string) http.Header {
	if secret == "" {
		return http.Header{}
	}
	return http.Header{"Authorization": {"Bearer " + secret}}
}
