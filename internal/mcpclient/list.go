package mcpclient

import (
	"context"
	"errors"
	"fmt"

	"github.com/vouchdex/vouchdex/internal/jsondoc"
)

const (
	// maxItems is several times the longest known list, of 1,076 tools.
	maxItems = 5000
	// maxPages would carry that list at ten items a page.
	maxPages = 200
)

// A List holds a server's tools, prompts or resources as it sent them.
type List struct {
	Items []jsondoc.Value
	// Incomplete says why items may be missing. It is empty when none is.
	Incomplete string
}

// readLists returns an error only when the tools are gated.
func (server *Server) readLists(ctx context.Context, s *session) error {
	declares := func(kind string) bool { return server.Capabilities.Get(kind).Exists() }

	// Some servers have tools that they do not declare, so always ask.
	tools, err := readList(ctx, s, "tools/list", "tools")
	_, denied := errors.AsType[*DeniedError](err)
	_, rejected := errors.AsType[*NotMCPError](err)
	if !rejected || declares("tools") || len(tools.Items) > 0 {
		server.Tools = tools
	}
	if denied {
		return err
	}
	if declares("prompts") {
		server.Prompts, _ = readList(ctx, s, "prompts/list", "prompts")
	}
	if declares("resources") {
		server.Resources, _ = readList(ctx, s, "resources/list", "resources")
		server.ResourceTemplates, _ = readList(ctx, s, "resources/templates/list", "resourceTemplates")
	}
	return nil
}

// readList returns as much of a list as it can get, and what stopped it.
func readList(ctx context.Context, s *session, method, kind string) (List, error) {
	p := pager{session: s, method: method, kind: kind, seen: map[string]bool{}}
	if err := p.readAll(ctx); err != nil {
		return List{Items: p.items, Incomplete: err.Error()}, err
	}
	return List{Items: p.items}, nil
}

// A pager collects one list.
type pager struct {
	session *session
	// kind names the member of an answer that holds the items.
	method, kind string
	items        []jsondoc.Value
	// seen has the keys of the items on earlier pages.
	seen map[string]bool
}

func (p *pager) readAll(ctx context.Context) error {
	var cursor *string
	used := map[string]bool{}
	for range maxPages {
		before := len(p.items)
		next, err := p.readPage(ctx, cursor)
		// An empty cursor is a valid one, but some servers mean "no more" by
		// it, and then reject it or start again.
		_, rejected := errors.AsType[*NotMCPError](err)
		if cursor != nil && *cursor == "" && (rejected || err == nil && len(p.items) == before) {
			return nil
		}
		if err != nil || next == nil {
			return err
		}
		if used[*next] {
			return errors.New("the server repeats a cursor, so its list never ends")
		}
		used[*next], cursor = true, next
	}
	return fmt.Errorf("the list has more than %d pages", maxPages)
}

// readPage adds a page's new items, and returns the next page's cursor.
func (p *pager) readPage(ctx context.Context, cursor *string) (*string, error) {
	page, err := p.session.call(ctx, p.method, params{Cursor: cursor})
	if err != nil {
		return nil, err
	}
	items := page.Get(p.kind)
	if items.Exists() && items.Kind() != jsondoc.Array {
		return nil, fmt.Errorf("the answer's %q is %s, not an array", p.kind, items.Kind())
	}
	before := len(p.items)
	for _, item := range items.Items() {
		if p.seen[key(item)] {
			continue
		}
		if len(p.items) == maxItems {
			return nil, fmt.Errorf("the list has more than %d items", maxItems)
		}
		p.items = append(p.items, item)
	}
	for _, item := range p.items[before:] {
		p.seen[key(item)] = true
	}
	if next := page.Get("nextCursor"); next.Exists() {
		return new(next.Literal()), nil
	}
	return nil, nil
}

// key is an item's whole text. Two items of one name that differ are both
// kept, since a client may be given either.
func key(item jsondoc.Value) string { return string(item.JSON()) }
