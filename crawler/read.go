package crawler

import (
	"bytes"
	"context"
	"net/http"

	"github.com/vouchdex/vouchdex/catalog"
	"github.com/vouchdex/vouchdex/internal/jsondoc"
	"github.com/vouchdex/vouchdex/internal/protocol"
	"github.com/vouchdex/vouchdex/internal/protocol/acp"
	"github.com/vouchdex/vouchdex/internal/protocol/anp"
	"github.com/vouchdex/vouchdex/internal/protocol/ard"
)

// maxDefinitions allows for OpenANP, which can serve one definition per method.
const maxDefinitions = 100

// A served document is JSON from the network.
type served struct {
	document
	// from is where it was asked for.
	from place
	// response is set whenever the host answered, even if not with JSON.
	response *reply
}

// links returns the standing of the document's links.
func (s served) links() place { return s.from.linksFrom(s.response) }

// load fetches and parses a document.
func (v *visit) load(ctx context.Context, p place) (served, attempt) {
	response, err := v.fetch(ctx, p, forDocument)
	if err != nil {
		return served{from: p}, failedAttempt(p.url, err)
	}
	s := served{from: p, response: response}
	if response.Status == http.StatusGone {
		v.gone = append(v.gone, p.url)
	}
	if !response.OK() {
		return s, statusAttempt(p.url, response.Status)
	}
	if isWebPage(response.Body) {
		a := unusable(s, notDescriptor.Saw("the answer is a web page, not JSON"))
		a.absent = true
		return s, a
	}
	if s.document, err = parseDocument(response.Body); err != nil {
		a := unusable(s, Unreadable(err))
		a.absent = !startsWith(withoutBOM(response.Body), '{')
		return s, a
	}
	return s, succeeded
}

func isWebPage(body []byte) bool { return startsWith(withoutBOM(body), '<') }

func withoutBOM(data []byte) []byte { return bytes.TrimPrefix(data, []byte("\uFEFF")) }

// readDescriptor lists the descriptor at a URL.
func (v *visit) readDescriptor(ctx context.Context, p place) (served, attempt) {
	s, a := v.load(ctx, p)
	if a.outcome != Read {
		return s, a
	}
	return s, v.take(ctx, s)
}

// readDocument lists the descriptor at a URL, or those of the list there.
func (v *visit) readDocument(ctx context.Context, p place) (served, attempt) {
	return v.readWithin(ctx, p, linked)
}

func (v *visit) readWithin(ctx context.Context, p place, r reach) (served, attempt) {
	s, a := v.readDescriptor(ctx, p)
	manifests, isAgentList := acp.List(s.value)
	switch {
	case a.outcome == Read:
	case ard.IsCatalog(s.value):
		a = v.readCatalog(ctx, s, r)
	case isAgentList:
		a = v.readAgentList(ctx, s, manifests)
	case r == linked && anp.IsPage(s.value):
		v.collection(ctx, s)
		a = succeeded
	}
	return s, a
}

// take lists a served document, with what its links add, if it is a descriptor.
func (v *visit) take(ctx context.Context, s served) attempt {
	d, why := s.read(s.response.URL)
	if d == nil {
		a := unusable(s, why)
		a.absent = !s.value.First("name", "skills", "interfaces").Exists()
		return a
	}
	v.keepCopy(s.from.url, s.response, s.value)
	f := v.complete(ctx, d, s)
	f.artifact = s.raw
	v.list(f, s.from.url, s.response.PermanentURL)
	return succeeded
}

// complete follows and verifies a descriptor that came in a served document.
func (v *visit) complete(ctx context.Context, d *descriptor, s served) *find {
	links, uses := s.links(), v.credentialUses
	complete := v.follow(ctx, d.Reading, links)
	obs := v.observe(ctx, d, s.response.URL, &documents{visit: v, allowPrivate: links.allowPrivate})
	obs.Private, obs.SkillsUnread = s.response.Private, !complete
	obs.Credentialed = s.response.credentialed || v.credentialUses > uses
	return &find{Observation: obs, servedFrom: s.response.URL, allowPrivate: links.allowPrivate}
}

// follow adds the skills behind a reading's links. It reports false if some may
// exist that could not be read this time.
func (v *visit) follow(ctx context.Context, r *protocol.Reading, from place) (complete bool) {
	complete = true
	if len(r.Links) > maxDefinitions {
		r.Findings.Add(visitLimit, "only the first %d of %d interface definitions were read", maxDefinitions, len(r.Links))
	}
	for _, link := range r.Links[:min(len(r.Links), maxDefinitions)] {
		switch link.Kind {
		case protocol.DefinitionLink:
			complete = v.addDefinition(ctx, r, link, from) && complete
		case protocol.ToolsLink:
			complete = v.addTools(ctx, r, from.at(link.URL)) && complete
		}
	}
	return complete
}

// addDefinition reports false for an outage, a sign-in or a maintenance page.
// A definition that is missing or broken stays so, and its stand-in is the truth.
func (v *visit) addDefinition(ctx context.Context, r *protocol.Reading, link protocol.Link, from place) (complete bool) {
	note := func(rule catalog.Rule, cause any) {
		r.Findings.Append(rule.Saw("the interface definition could not be read: %v", cause).At(link.URL))
	}
	response, err := v.get(ctx, from.at(link.URL), forDocument)
	switch {
	case err != nil:
		note(definitionUnread, err)
		return outcomeOfError(err) != Unreachable
	case !response.OK():
		note(definitionUnread, statusError(response.Status))
		outcome := outcomeOfStatus(response.Status)
		return outcome == NotFound || outcome == Gone
	case isWebPage(response.Body):
		note(definitionUnread, "the answer is a web page")
		return false
	}
	if err := anp.AddDefinition(r, link, response.Body); err != nil {
		note(definitionInvalid, err)
	} else if doc, err := jsondoc.Parse(response.Body); err == nil {
		v.keepCopy(link.URL, response, doc)
	} else {
		v.keepCopy(link.URL, response, jsondoc.NewString(string(response.Body))) // YAML
	}
	return true
}
