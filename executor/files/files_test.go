package files

import (
	"cmp"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"copyinto/grammar/diag"
	"copyinto/grammar/must"
	"copyinto/planner/plan"
)

// sandbox makes the named files, each holding its own name, in a new working directory.
func sandbox(t *testing.T, config Config, names ...string) *Files {
	t.Helper()
	config.WorkDir, config.Home = t.TempDir(), "db.copyinto"
	for _, name := range names {
		path := filepath.Join(config.WorkDir, name)
		must.Do(os.MkdirAll(filepath.Dir(path), 0o777))
		must.Do(os.WriteFile(path, []byte(name), 0o666))
	}
	f := must.Get(New(config))
	t.Cleanup(func() { must.Do(f.Close()) })
	return f
}

func content(t *testing.T, file *File) (string, error) {
	t.Helper()
	r, err := file.Open(t.Context())
	if err != nil {
		return "", err
	}
	defer r.Close()
	data, err := io.ReadAll(r)
	return string(data), err
}

func write(t *testing.T, f *Files, loc plan.Location, text string) error {
	t.Helper()
	w, err := f.Create(t.Context(), loc)
	if err != nil {
		return err
	}
	defer w.Close()
	_, err = io.WriteString(w, text)
	must.Do(err)
	_, err = w.Commit(t.Context())
	return err
}

func matching(url string, match plan.Match) plan.Location {
	return plan.Location{URL: plan.ParseURL(url), Match: match}
}

func at(loc plan.Location) plan.Input { return plan.Input{Locations: []plan.Location{loc}} }

func list(t *testing.T, f *Files, input plan.Input, show func(*File) string) string {
	t.Helper()
	listing := must.Get(f.List(t.Context(), input))
	var shown []string
	for _, file := range listing.Files {
		shown = append(shown, show(file))
	}
	for _, file := range listing.Missing {
		shown = append(shown, "missing:"+file.URL)
	}
	return strings.Join(shown, " ")
}

func name(file *File) string { return file.Name }

func TestMounts(t *testing.T) {
	f := sandbox(t, Config{Mounts: []string{
		"s3://b=all", "s3://b/deep/er=deep", `C:\Data=win`, `\\srv\share=win`,
		"@s=stage", "@db.x.s=deep", `@"low"/in=deep`,
		"/var/in=deep", "rel=deep", "https://{acct}.blob.core.windows.net/c=all",
		"s3://p/y=1=y=2", "https://h.example/one.csv=deep/a.csv",
	}}, "all/a.csv", "all/deep/err/a.csv", "all/a b.csv", "deep/a.csv", "win/Sub/A.csv", "stage/a.csv", "y=2/a.csv")
	for _, c := range []struct{ stage, url, path, want string }{
		{url: "s3://b/a.csv", want: "all/a.csv"},
		{url: "S3://b/deep/er/a.csv", want: "deep/a.csv"},
		{url: "s3://b/deep/err/a.csv", want: "all/deep/err/a.csv"},
		{url: "s3://p/y=1/a.csv", want: "y=2/a.csv"},
		{url: `c:\data\sub\a.CSV`, want: "win/Sub/A.csv"},
		{url: `file://C:\Data\x\..\Sub\A.csv`, want: "win/Sub/A.csv"},
		{url: "file:///C:/Data/Sub/A.csv", want: "win/Sub/A.csv"},
		{url: `\\SRV\share\sub\a.csv`, want: "win/Sub/A.csv"},
		{url: `.\win\sub\a.csv`, want: "win/Sub/A.csv"},
		{url: "file:///var/in/a.csv", want: "deep/a.csv"},
		{url: "./rel/a.csv", want: "deep/a.csv"},
		{url: "file://all/a.csv", want: "all/a.csv"},
		{url: "https://h.example/one.csv", want: "deep/a.csv"},
		{url: "https://{acct}.blob.core.windows.net/c?sig=x", path: "/a%20b.csv", want: "all/a b.csv"},
		{stage: "@DB.PUBLIC.S", url: "s3://b/", path: "a.csv", want: "stage/a.csv"},
		{stage: "@DB.X.S", path: "a.csv", want: "deep/a.csv"},
		{stage: "@DB.X.low", path: "in/a.csv", want: "deep/a.csv"},
		{stage: "@DB.X.OTHERS", url: "s3://b", path: "a.csv", want: "all/a.csv"},
	} {
		got, err := f.ReadFile(t.Context(), plan.Location{Stage: c.stage, URL: plan.ParseURL(c.url), Path: c.path})
		if string(got) != c.want {
			t.Errorf("%v: got %q, %v", c, got, err)
		}
	}
}

func TestRefusals(t *testing.T) {
	f := sandbox(t, Config{Mounts: []string{"s3://b=in", `C:\in=in`, "/in=in"}}, "in/a.csv", "private")
	for _, c := range []struct {
		loc  plan.Location
		kind *diag.Kind
		hint string
	}{
		{plan.Location{URL: plan.ParseURL("s3://b/../private")}, Escapes, ""},
		{plan.Location{URL: plan.ParseURL(`C:\in\..\private`)}, Escapes, ""},
		{plan.Location{URL: plan.ParseURL("/in/../private")}, Escapes, ""},
		{plan.Location{URL: plan.ParseURL("in"), Path: `..\private`}, Escapes, ""},
		{plan.Location{Stage: "@~", Folder: "user", Path: "../../private"}, Escapes, ""},
		{plan.Location{URL: plan.ParseURL("s3://b/./a.csv")}, NotFound, ""},
		{plan.Location{URL: plan.ParseURL(`D:\x\a.csv`)}, NotFound, `--mount 'D:\x=DIR'`},
		{plan.Location{URL: plan.ParseURL("s3://bb/x/a.csv")}, NotMounted, "--mount 's3://bb/x=DIR'"},
		{
			plan.Location{URL: plan.ParseURL("https://me:hunter2@h.example/x/a.csv?sig=hunter2")},
			NotMounted, "--mount 'https://h.example/x=DIR'",
		},
	} {
		_, err := f.Find(t.Context(), c.loc)
		if !c.kind.Is(err) || !strings.Contains(diag.From(err).Hint, c.hint) ||
			strings.Contains(err.Error(), "hunter2") {
			t.Errorf("%v: got %#v", c.loc, err)
		}
	}
}

func TestPrefixesPatternsAndFiles(t *testing.T) {
	f := sandbox(t, Config{Mounts: []string{"s3://b=in", "s3://b/obj/m=more"}},
		"in/obj.csv", "in/obj/a.csv", "in/obj/m/covered.csv", "in/obj_new/b.txt", "in/z.csv",
		"in2/no.csv", "more/c.csv", "db.copyinto/s/good.csv")
	external := plan.Location{Stage: "@S", URL: plan.ParseURL("s3://b/"), Path: "obj", Match: plan.MatchPrefix}
	internal := plan.Location{Stage: "@S", Folder: "s", Match: plan.MatchPrefix}
	for _, c := range []struct {
		loc           plan.Location
		pattern, want string
		files         []string
	}{
		{loc: external, want: "obj.csv obj/a.csv obj/m/c.csv obj_new/b.txt"},
		{loc: external, pattern: `obj/.*[.]csv`, want: "obj/a.csv obj/m/c.csv"},
		{loc: external, pattern: `a[.]csv`},
		{
			loc: external, pattern: "ignored", files: []string{"/a.csv", "a.csv"},
			want: "obj/a.csv missing:s3://b/obja.csv",
		},
		{loc: internal, pattern: `good[.]csv`},
		{loc: internal, pattern: `.*good[.]csv`, want: "good.csv"},
		{loc: internal, files: []string{"good.csv", "/good.csv"}, want: "good.csv missing:@S//good.csv"},
		{
			loc:     plan.Location{Stage: "@S", URL: plan.ParseURL("in"), Match: plan.MatchPrefix},
			pattern: `(z|no).csv`, want: "z.csv",
		},
		{loc: matching("./", plan.MatchPrefix), pattern: `.*(good|z).csv`, want: "./in/z.csv"},
	} {
		input := plan.Input{Locations: []plan.Location{c.loc}, Pattern: c.pattern, Files: c.files}
		if got := list(t, f, input, name); got != c.want {
			t.Errorf("%v: got %q", c, got)
		}
	}
}

func TestWildcards(t *testing.T) {
	const base = "https://a.blob.core.windows.net/c/"
	f := sandbox(t, Config{Mounts: []string{base + "=."}},
		"d/a.csv", "d/B.CSV", "d/_skip.csv", "d/.dot.csv", "d/y=1/m=2/p.csv", "d/_rejectedrows/t/id/row.csv", "e/x*y")
	for _, c := range []struct {
		match      plan.Match
		path, want string
	}{
		{plan.MatchWildcards, "d", "d/B.CSV d/a.csv"},
		{plan.MatchRecursive, "d/", "d/B.CSV d/a.csv d/y=1/m=2/p.csv"},
		{plan.MatchWildcards, "d/*.csv", "d/a.csv|a"},
		{plan.MatchWildcards, "d/_skip.csv", "d/_skip.csv"},
		{plan.MatchWildcards, "d/y=*/m=*/*.csv", "d/y=1/m=2/p.csv|1|2|p"},
		{plan.MatchWildcards, "d/y=*/*/", "d/y=1/m=2/p.csv|1|m=2"},
		{plan.MatchWildcards, "d/y=1/**", "d/y=1/m=2/p.csv|m=2/p.csv"},
		{plan.MatchWildcards, "d/_rejectedrows/*/*/row.csv", "d/_rejectedrows/t/id/row.csv|t|id"},
		{plan.MatchWildcards, "d/*/*/*/row.csv", ""},
		{plan.MatchWildcards, `e/x\*y`, "e/x*y"},
		{plan.MatchGlob, "d/**/*.csv", "d/_rejectedrows/t/id/row.csv d/_skip.csv d/a.csv d/y=1/m=2/p.csv"},
	} {
		got := list(t, f, at(matching(base+c.path, c.match)), func(file *File) string {
			return strings.Join(append([]string{file.Name}, file.Wildcards...), "|")
		})
		if got != c.want {
			t.Errorf("%v: got %q", c, got)
		}
	}
	glob := matching(`file://d\?.csv`, plan.MatchGlob)
	if got := list(t, f, at(glob), (*File).Base); got != "B.CSV a.csv" {
		t.Errorf("got %q", got)
	}
}

func TestOnlyInternalStagesChangeWithoutPermission(t *testing.T) {
	f := sandbox(t, Config{Mounts: []string{"@m=in"}}, "in/a", "db.copyinto/s/a")
	for loc, allowed := range map[*plan.Location]bool{
		{Stage: "@S", Folder: "s", Path: "a"}: true, {Stage: "@M", Folder: "s", Path: "a"}: false,
		{URL: plan.ParseURL("in/a")}: false,
	} {
		overwrite := write(t, f, *loc, "new")
		file := must.Get(f.Find(t.Context(), *loc))
		remove := f.Remove(t.Context(), file)
		if NotAllowed.Is(overwrite) == allowed || NotAllowed.Is(remove) == allowed {
			t.Errorf("%v: got %v and %v", loc, overwrite, remove)
		}
	}
	if data, _ := f.ReadFile(t.Context(), plan.Location{URL: plan.ParseURL("in/a")}); string(data) != "in/a" {
		t.Errorf("the file holds %q", data)
	}
}

func TestWritesAreAtomic(t *testing.T) {
	f := sandbox(t, Config{})
	loc := plan.Location{URL: plan.ParseURL("new/a")}
	must.Do(f.CheckWrite(loc))
	late := must.Get(f.Create(t.Context(), loc))
	if got := list(t, f, at(matching("./", plan.MatchPrefix)), name); got != "" {
		t.Errorf("a draft is listed: %s", got)
	}
	must.Do(write(t, f, loc, "first"))
	if _, err := late.Commit(t.Context()); !errAppeared.Is(err) {
		t.Errorf("a file that appeared meanwhile gave %v", err)
	}
	must.Do(late.Close())
	more := must.Get(f.NewAppender(loc))
	must.Get(io.WriteString(more, "second"))
	must.Do(more.Flush(t.Context(), []byte(", ")))
	must.Do(more.Close())
	file := must.Get(f.Find(t.Context(), loc))
	left, _ := os.ReadDir(f.config.WorkDir)
	if got, err := content(t, file); got != "first, second" || len(left) != 1 {
		t.Errorf("got %q, %v, and the entries %v", got, err, left)
	}
}

func TestOverlayLeavesRealFoldersAlone(t *testing.T) {
	config := Config{Overlay: t.TempDir(), Scratch: "own", Mounts: []string{"s3://b=in"}}
	config.Allow.Delete = true
	f := sandbox(t, config, "in/gone", "in/kept", "in/old")
	must.Do(write(t, f, plan.Location{URL: plan.ParseURL("s3://b/old")}, "replaced"))
	must.Do(write(t, f, plan.Location{URL: plan.ParseURL("in/sub/new")}, "added"))
	must.Do(write(t, f, plan.Location{URL: plan.ParseURL("own/real")}, "real"))
	must.Get(os.Stat(filepath.Join(f.config.WorkDir, "own", "real")))
	gone := must.Get(f.Find(t.Context(), plan.Location{URL: plan.ParseURL("s3://b/gone")}))
	must.Do(f.Remove(t.Context(), gone))
	got := list(t, f, at(matching("s3://b", plan.MatchPrefix)), func(file *File) string {
		text := must.Get(content(t, file))
		return file.Name + "=" + text
	})
	real, _ := filepath.Glob(filepath.Join(f.config.WorkDir, "in", "*"))
	old, _ := os.ReadFile(filepath.Join(f.config.WorkDir, "in", "old"))
	if got != "kept=in/kept old=replaced sub/new=added" || len(real) != 3 || string(old) != "in/old" {
		t.Errorf("got %q over %v and %q", got, real, old)
	}
}

func TestAFileThatShrinksIsNoticed(t *testing.T) {
	f := sandbox(t, Config{}, "long.csv")
	file := must.Get(f.Find(t.Context(), plan.Location{URL: plan.ParseURL("long.csv")}))
	r := must.Get(file.Open(t.Context()))
	defer r.Close()
	must.Do(os.Truncate(filepath.Join(f.config.WorkDir, "long.csv"), 2))
	_, during := io.ReadAll(r)
	if _, before := content(t, file); !Changed.Is(during) || !Changed.Is(before) {
		t.Errorf("got %v and %v", during, before)
	}
}

func TestFileRewrittenAtTheSameSizeIsNoticed(t *testing.T) {
	f := sandbox(t, Config{}, "a.csv")
	file := must.Get(f.Find(t.Context(), plan.Location{URL: plan.ParseURL("a.csv")}))
	r := must.Get(file.Open(t.Context()))
	defer r.Close()
	must.Get(r.Read(make([]byte, 1)))
	must.Do(os.WriteFile(file.object.key, make([]byte, file.Size), 0o600))
	must.Do(os.Chtimes(file.object.key, time.Time{}, file.Modified.Add(time.Second)))
	if _, err := io.ReadAll(r); !Changed.Is(err) {
		t.Errorf("got %v", err)
	}
}

func TestStandardInputCanBeReadTwice(t *testing.T) {
	f := sandbox(t, Config{Stdin: strings.NewReader("piped")})
	first, err := f.ReadFile(t.Context(), plan.Location{URL: plan.ParseURL("-")})
	second, errAgain := f.ReadFile(t.Context(), plan.Location{URL: plan.ParseURL("-")})
	if string(first) != "piped" || !slices.Equal(first, second) {
		t.Errorf("got %q and %q, %v", first, second, cmp.Or(err, errAgain))
	}
}

func TestReadingAFileGivesItsContentKey(t *testing.T) {
	f := sandbox(t, Config{}, "a.csv")
	find := func() *File {
		return must.Get(f.Find(t.Context(), plan.Location{URL: plan.ParseURL("a.csv")}))
	}
	want := must.Get(find().ContentKey(t.Context()))
	file := find()
	file.ExpectContentKey()
	must.Get(content(t, file))
	must.Do(os.Remove(file.object.key))
	if got, err := file.ContentKey(t.Context()); got != want {
		t.Errorf("got %q, %v; want %q without another read", got, err, want)
	}
}

func TestNothingChangesThroughALinkThatLeadsOut(t *testing.T) {
	f := sandbox(t, Config{Allow: Permissions{Delete: true}}, "in/sub/a.csv", "out/b.csv")
	must.Do(os.Symlink("../out", f.absolute("in/away")))
	must.Do(os.Symlink("sub", f.absolute("in/near")))
	must.Do(f.Mount("@S=in"))
	for _, stage := range []plan.Location{{Stage: "@S"}, {Stage: "@T", URL: plan.ParseURL("in/")}} {
		stage.Path = "away/b.csv"
		file := must.Get(f.Find(t.Context(), stage))
		if err := f.Remove(t.Context(), file); !errLinkEscapes.Is(err) {
			t.Errorf("removing through %s gave %v", stage.Stage, err)
		}
		stage.Path = "away/new/c.csv"
		if !errLinkEscapes.Is(write(t, f, stage, "c")) {
			t.Errorf("wrote through %s", stage.Stage)
		}
		stage.Path = "near/new/c.csv"
		must.Do(write(t, f, stage, "c"))
	}
}
