// Package web renders the pages that people read: a search, and an agent.
package web

import (
	"bytes"
	"context"
	"embed"
	"errors"
	"html/template"
	"log/slog"
	"net/http"

	"github.com/gin-gonic/gin"

	"github.com/vouchdex/vouchdex/catalog"
	"github.com/vouchdex/vouchdex/internal/service"
)

//go:embed templates static
var files embed.FS

var templates = template.Must(template.New("").Funcs(template.FuncMap{"visible": catalog.Visible, "marked": marked}).ParseFS(files, "templates/*.html"))

// securityPolicy lets a page load its own style sheet, and nothing else.
const securityPolicy = "default-src 'none'; style-src 'self'; form-action 'self'; base-uri 'none'; frame-ancestors 'none'"

type site struct {
	service  *service.Service
	callerOf func(context.Context) service.Caller
	log      *slog.Logger
}

// Mount adds the pages to a router. callerOf returns who made a request.
func Mount(router gin.IRoutes, registry *service.Service, callerOf func(context.Context) service.Caller, log *slog.Logger) {
	s := &site{service: registry, callerOf: callerOf, log: log}
	router.GET("/", s.search)
	router.GET("/search", s.search)
	router.GET("/agents/:id", s.agent)
	router.StaticFileFS("/static/style.css", "static/style.css", http.FS(files))
}

// A page is what a template is given.
type page[T any] struct {
	Title, Query string
	Content      T
}

func (s *site) search(c *gin.Context) {
	query := c.Query("q")
	found, err := s.service.Search(c, s.callerOf(c), service.Search{Text: query, Cursor: c.Query("cursor"), Highlight: true})
	var results catalog.Page
	if err == nil {
		results, err = found.Decode()
	}
	if err != nil {
		s.fail(c, err)
		return
	}
	render(s, c, http.StatusOK, "search.html", page[catalog.Page]{Title: query, Query: query, Content: results})
}

func (s *site) agent(c *gin.Context) {
	entry, err := s.service.Agent(c, s.callerOf(c), catalog.ID(c.Param("id")))
	if err != nil {
		s.fail(c, err)
		return
	}
	render(s, c, http.StatusOK, "agent.html", page[*catalog.Entry]{Title: entry.Name, Content: entry})
}

func (s *site) fail(c *gin.Context, err error) {
	status, message := http.StatusInternalServerError, "the registry failed; its log has the cause"
	if refusal, ok := errors.AsType[*service.Error](err); ok {
		status, message = refusal.Kind.HTTPStatus(), refusal.Message
	} else {
		s.log.Error("reading for a page", "route", c.FullPath(), "error", err)
	}
	render(s, c, status, "error.html", page[string]{Title: http.StatusText(status), Content: message})
}

func render[T any](s *site, c *gin.Context, status int, name string, data page[T]) {
	var body bytes.Buffer
	if err := templates.ExecuteTemplate(&body, name, data); err != nil {
		s.log.Error("rendering a page", "template", name, "error", err)
		c.Status(http.StatusInternalServerError)
		return
	}
	c.Header("Content-Security-Policy", securityPolicy)
	c.Data(status, "text/html; charset=utf-8", body.Bytes())
}
