// Package sharedtest finds what tests need from outside the repository.
package sharedtest

import (
	"os"
	"path/filepath"
	"runtime"
	"testing"
)

// Path returns the path of a file in the public test data, which lives in
// shared/data beside the repository. It skips the test when that is absent.
func Path(t testing.TB, elem ...string) string {
	t.Helper()
	_, thisFile, _, _ := runtime.Caller(0)
	root := filepath.Join(filepath.Dir(thisFile), "..", "..", "..", "shared", "data")
	if _, err := os.Stat(root); err != nil {
		t.Skip("this test reads public descriptors from shared/data, beside the repository, and that folder is absent")
	}
	return filepath.Join(append([]string{root}, elem...)...)
}

// Read returns the content of the file that [Path] names.
func Read(t testing.TB, elem ...string) []byte {
	t.Helper()
	data, err := os.ReadFile(Path(t, elem...))
	if err != nil {
		t.Fatal(err)
	}
	return data
}

// Missing ends a test that needs an outside program, saying how to install it.
// The test is skipped, or fails where VOUCHDEX_REQUIRE_PEERS is set, as in CI.
func Missing(t testing.TB, howToInstall string) {
	t.Helper()
	if os.Getenv("VOUCHDEX_REQUIRE_PEERS") != "" {
		t.Fatal(howToInstall)
	}
	t.Skip(howToInstall)
}
