//go:build unix

package main

import (
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"copyinto/grammar/must"
)

func readPage(name string) string {
	return string(must.Get(os.ReadFile(filepath.Join(repository, name))))
}

// writeFilesOf writes the files that a page of the manual shows, and returns the page.
func (w *workplace) writeFilesOf(name string) string {
	page := readPage(name)
	for _, file := range regexp.MustCompile("(?s)```\\w+ file=(\\S+)\n(.*?)```").FindAllStringSubmatch(page, -1) {
		w.write(file[1], file[2])
	}
	return page
}

// TestEveryExampleIsRun leaves no command or script of the manual without a test. TestGolden runs those that have a
// role, the tests of serve run its own, and CI runs make.
func TestEveryExampleIsRun(t *testing.T) {
	pages := must.Get(fs.Glob(os.DirFS(repository), "docs/*.md"))
	withoutRole := regexp.MustCompile("(?m)^```(sh|sql|python|js)\n(.*)")
	for _, name := range append(pages, "README.md") {
		for _, block := range withoutRole.FindAllStringSubmatch(readPage(name), -1) {
			if !strings.HasPrefix(block[2], "copyinto serve ") && !strings.HasPrefix(block[2], "make ") {
				t.Errorf("%s: nothing runs %q", name, block[2])
			}
		}
		if name != "README.md" && !strings.Contains(readPage("README.md"), "]("+name+")") {
			t.Errorf("the README does not list %s", name)
		}
	}
}

func TestTestingGuide(t *testing.T) {
	t.Parallel()
	w := newWorkplace(t)
	w.writeFilesOf("docs/testing.md")
	w.expect(w.command("test", "--update", "tests/"), 0)
	wantIn(t, string(must.Get(os.ReadFile(w.path("tests/orders.txtar")))), `"five" is not a whole number`)
	w.expect(w.command("test", "--junit", "report.xml", "tests/"), 0, "1 passed")
}
