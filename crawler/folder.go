package crawler

import (
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
)

// DescriptorFiles returns the descriptor files under a folder, by name. A path
// that is no folder gives itself.
func DescriptorFiles(root string) ([]string, error) {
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
		case !entry.IsDir() && IsDescriptorFile(path):
			names = append(names, filepath.Join(root, path))
		}
		return nil
	})
	return names, err
}
