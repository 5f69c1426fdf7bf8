//go:build unix

package main

import (
	"os"
	"strings"
	"testing"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/unicode"

	"copyinto/grammar/must"
)

const (
	unfixed = "CREATE TABLE t (id int); -- café\nBULK INSERT t FROM 'a.csv' WITH (\n\tFORMAT = 'CSV'\n);"
	fixed   = "CREATE TABLE t (id int); -- café\n" +
		"BULK INSERT t FROM 'a.csv' WITH (\n\tFORMAT = 'CSV',\n\tFIRSTROW = 2\n);"
)

func workplaceToFix(t *testing.T) *workplace {
	w := newWorkplace(t)
	w.write("a.csv", "id\n1\n2\n")
	w.write("load.sql", unfixed)
	return w
}

func (w *workplace) expectFile(name, want string) {
	w.Helper()
	if got := string(must.Get(os.ReadFile(w.path(name)))); got != want {
		w.Errorf("%s holds\n%q, and not\n%q", name, got, want)
	}
}

func TestFixKeepsEncodingAndLineEndings(t *testing.T) {
	t.Parallel()
	in := func(e encoding.Encoding) func(string) string {
		return func(text string) string {
			return must.Get(e.NewEncoder().String(strings.ReplaceAll(text, "\n", "\r\n")))
		}
	}
	for name, save := range map[string]func(string) string{
		"UTF-8 with a mark": in(unicode.UTF8BOM),
		"UTF-16LE":          in(unicode.UTF16(unicode.LittleEndian, unicode.UseBOM)),
		"UTF-16BE":          in(unicode.UTF16(unicode.BigEndian, unicode.UseBOM)),
		"a code page":       strings.NewReplacer("é", "\xe9").Replace,
	} {
		t.Run(name, func(t *testing.T) {
			w := workplaceToFix(t)
			w.write("load.sql", save(unfixed))
			for range 2 {
				w.expect(w.command("doctor", "--fix", "load.sql"), 0)
				w.expectFile("load.sql", save(fixed))
			}
		})
	}
}

func TestFixLeavesBrokenUTF16Alone(t *testing.T) {
	t.Parallel()
	w := workplaceToFix(t)
	text := must.Get(unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(unfixed))
	text = strings.Replace(text, "\xe9\x00", "\x00\xd8", 1) // half a surrogate pair, in the comment
	w.write("load.sql", text)
	w.expect(w.command("doctor", "--fix", "load.sql"), 3, "encoding cannot be kept")
	w.expectFile("load.sql", text)
}

func TestFixKeepsLinksAndPermissions(t *testing.T) {
	t.Parallel()
	w := workplaceToFix(t)
	must.Do(os.Chmod(w.path("load.sql"), 0o750))
	must.Do(os.Symlink("load.sql", w.path("link.sql")))
	w.expect(w.command("doctor", "--fix", "link.sql"), 0, "wrote link.sql")
	w.expectFile("load.sql", fixed)
	target, mode := must.Get(os.Readlink(w.path("link.sql"))), must.Get(os.Stat(w.path("load.sql"))).Mode()
	if target != "load.sql" || mode != 0o750 {
		t.Error("the link or the permissions have changed")
	}
}

func TestFixChangesNoScriptUnlessItCanWriteAll(t *testing.T) {
	t.Parallel()
	other := strings.ReplaceAll(unfixed, " t ", " u ")
	for fragment, spoil := range map[string]func(*workplace, *process){
		"it is read-only": func(w *workplace, _ *process) { must.Do(os.Chmod(w.path("other.sql"), 0o444)) },
		"hard link":       func(w *workplace, _ *process) { must.Do(os.Link(w.path("other.sql"), w.temp+"/twin.sql")) },
		"file too large": func(w *workplace, p *process) {
			w.write("other.sql", other+strings.Repeat("\n-- a long tail", 100_000))
			p.underLimit("-f 1000")
		},
	} {
		w := workplaceToFix(t)
		w.write("other.sql", other)
		p := w.command("doctor", "--fix", "load.sql", "other.sql")
		spoil(w, p)
		before := string(must.Get(os.ReadFile(w.path("other.sql"))))
		w.expect(p, 1, "no script was changed", fragment)
		w.expectFile("load.sql", unfixed)
		w.expectFile("other.sql", before)
		if left := must.Get(os.ReadDir(w.dir)); len(left) != 3 {
			t.Errorf("the folder holds %v", left)
		}
	}
}
