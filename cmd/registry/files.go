package main

import (
	"fmt"
	"io"
	"os"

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
		names, err := crawler.DescriptorFiles(path)
		if err != nil {
			return nil, err
		}
		if len(names) == 0 {
			return nil, fmt.Errorf("%s holds no JSON, JSON Lines or YAML file", path)
		}
		for _, name := range names {
			files = append(files, client.File{Name: name, Open: func() (io.ReadCloser, error) { return os.Open(name) }})
		}
	}
	return files, nil
}
