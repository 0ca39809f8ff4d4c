package index

import (
	"bytes"
	"encoding/binary"
	"errors"
	"hash/crc32"
	"io"
	"os"
	"path/filepath"
)

// Bleve trusts the files that it maps: a flipped bit can be a wrong answer or a
// crash. So it works in a scratch folder, which each start fills afresh from a
// checkpoint whose every file ends in a CRC. Segments never change, so a
// checkpoint is only hard links to them and a copy of Bleve's small root file.
const (
	scratchFolder    = "scratch"
	checkpointFolder = "checkpoint"
	rootFile         = "root.bolt"
)

// restoreCheckpoint fills the scratch folder. With no sound checkpoint it stays empty.
func restoreCheckpoint(dir string) error {
	checkpoint, scratch := filepath.Join(dir, checkpointFolder), filepath.Join(dir, scratchFolder)
	if err := emptyFolder(scratch); err != nil || !intact(filepath.Join(checkpoint, rootFile)) {
		return err
	}
	root, err := os.ReadFile(filepath.Join(checkpoint, rootFile))
	if err != nil {
		return err
	}
	// A segment that fails its check may be one that Bleve was still writing,
	// which the root does not name. If it is named, Bleve starts empty.
	if err := linkSegments(checkpoint, scratch, intact); err != nil {
		return err
	}
	return os.WriteFile(filepath.Join(scratch, rootFile), root[:len(root)-crc32.Size], 0o600)
}

// saveCheckpoint replaces the checkpoint with what Bleve has persisted, unless
// its root still is the one given. It returns the root that the checkpoint has.
func saveCheckpoint(dir string, saved []byte) ([]byte, error) {
	checkpoint, scratch := filepath.Join(dir, checkpointFolder), filepath.Join(dir, scratchFolder)
	root, err := os.ReadFile(filepath.Join(scratch, rootFile))
	if err != nil || bytes.Equal(root, saved) {
		return saved, err
	}
	next := checkpoint + ".new"
	if err := emptyFolder(next); err != nil {
		return saved, err
	}
	if err := linkSegments(scratch, next, func(string) bool { return true }); err != nil {
		return saved, err
	}
	// Bleve deletes a segment only once its root has stopped naming it. If the
	// root has changed meanwhile, the next checkpoint will have to do.
	if again, err := os.ReadFile(filepath.Join(scratch, rootFile)); err != nil || !bytes.Equal(root, again) {
		return saved, err
	}
	if err := os.WriteFile(filepath.Join(next, rootFile), binary.BigEndian.AppendUint32(root, crc32.ChecksumIEEE(root)), 0o600); err != nil {
		return saved, err
	}
	return root, errors.Join(os.RemoveAll(checkpoint), os.Rename(next, checkpoint))
}

func emptyFolder(path string) error {
	return errors.Join(os.RemoveAll(path), os.MkdirAll(path, 0o700))
}

func linkSegments(from, to string, wanted func(path string) bool) error {
	files, err := os.ReadDir(from)
	for _, file := range files {
		if path := filepath.Join(from, file.Name()); filepath.Ext(path) == ".zap" && wanted(path) {
			if linkErr := os.Link(path, filepath.Join(to, file.Name())); !errors.Is(linkErr, os.ErrNotExist) {
				err = errors.Join(err, linkErr)
			}
		}
	}
	return err
}

// intact reports whether a file ends in the CRC of the rest of it.
func intact(path string) bool {
	file, err := os.Open(path)
	if err != nil {
		return false
	}
	defer file.Close()
	info, err := file.Stat()
	if err != nil {
		return false
	}
	sum := crc32.NewIEEE()
	if _, err := io.CopyN(sum, file, info.Size()-crc32.Size); err != nil {
		return false
	}
	var stored uint32
	return binary.Read(file, binary.BigEndian, &stored) == nil && stored == sum.Sum32()
}
