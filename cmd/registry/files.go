package main

import (
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"github.com/vouchdex/vouchdex/client"
	"github.com/vouchdex/vouchdex/crawler"
)

// descriptorFiles returns the files that paths name, in order. A folder gives
// the descriptor files under it by name, and "-" is standard input.
func descriptorFiles(paths []string) ([]client.File, error) {
	var files []client.File
	for _, path := range paths {
		if path == "-" {
			files = append(files, client.File{Name: "stdin", Open: func() (io.ReadCloser, error) { return os.Stdin, nil }})
			continue
		}
		names, err := filesUnder(path)
		if err != nil {
			return nil, err
		}
		for _, name := range names {
			files = append(files, client.File{Name: name, Open: func() (io.ReadCloser, error) { return os.Open(name) }})
		}
	}
	return files, nil
}

func filesUnder(root string) ([]string, error) {
	if info, err := os.Stat(root); err != nil || !info.IsDir() {
		return []string{root}, err
	}
	var names []string
	err := fs.WalkDir(os.DirFS(root), ".", func(path string, entry fs.DirEntry, err error) error {
		switch {
		case err != nil:
			return fmt.Errorf("%s: %w", root, err)
		case entry.IsDir() && path != "." && strings.HasPrefix(entry.Name(), ".") && entry.Name() != ".well-known":
			return fs.SkipDir
		case !entry.IsDir() && crawler.IsDescriptorFile(path):
			names = append(names, filepath.Join(root, path))
		}
		return nil
	})
	if err == nil && len(names) == 0 {
		err = fmt.Errorf("%s holds no JSON, JSON Lines or YAML file", root)
	}
	return names, err
}
