package ingest

import (
	"bufio"
	"errors"
	"fmt"
	"os"

	"github.com/vouchdex/vouchdex/crawler"
)

// maxImportDocuments is ten times every agent that public registries list.
const maxImportDocuments = 5_000_000

// ErrTooManyDocuments is the error of an import that is past its limit.
var ErrTooManyDocuments = fmt.Errorf("an import takes at most %d descriptors; split it into several", maxImportDocuments)

// A spool holds an import's documents on disk until all have arrived.
type spool struct {
	file    *os.File
	writer  *bufio.Writer
	sources []string
	// offsets has the start of each document, and the end of the last.
	offsets []int64
}

func newSpool(dir string) (*spool, error) {
	file, err := os.CreateTemp(dir, "import-*")
	if err != nil {
		return nil, err
	}
	_ = os.Remove(file.Name()) // where an open file can be removed, a crash then leaves nothing behind
	return &spool{file: file, writer: bufio.NewWriterSize(file, 1<<20), offsets: []int64{0}}, nil
}

func (s *spool) add(doc crawler.Document) error {
	if len(s.sources) == maxImportDocuments {
		return ErrTooManyDocuments
	}
	s.offsets = append(s.offsets, s.offsets[len(s.sources)]+int64(len(doc.JSON)))
	s.sources = append(s.sources, doc.Source)
	_, err := s.writer.Write(doc.JSON)
	return err
}

// A chunk of an import is one transaction, and is held in memory.
const (
	chunkDocuments = 2000
	chunkBytes     = 16 << 20
)

// chunkBefore returns the chunk of documents that ends just before a position.
func (s *spool) chunkBefore(end int) ([]crawler.Document, error) {
	start := end - 1
	for start > 0 && end-start < chunkDocuments && s.offsets[end]-s.offsets[start] < chunkBytes {
		start--
	}
	if err := s.writer.Flush(); err != nil {
		return nil, err
	}
	base := s.offsets[start]
	data := make([]byte, s.offsets[end]-base)
	if _, err := s.file.ReadAt(data, base); err != nil {
		return nil, err
	}
	docs := make([]crawler.Document, 0, end-start)
	for i := start; i < end; i++ {
		docs = append(docs, crawler.Document{Source: s.sources[i], JSON: data[s.offsets[i]-base : s.offsets[i+1]-base]})
	}
	return docs, nil
}

func (s *spool) close() error {
	err := s.file.Close()
	if removeErr := os.Remove(s.file.Name()); !errors.Is(removeErr, os.ErrNotExist) {
		return errors.Join(err, removeErr)
	}
	return err
}
