package files

import (
	"crypto/rand"
	"fmt"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"
	"time"

	"golang.org/x/sync/errgroup"

	"copyinto/executor/files/filestest"
	"copyinto/grammar/diag"
	"copyinto/grammar/must"
	"copyinto/planner/plan"
)

var everything = Permissions{Delete: true, RemoteRead: true, RemoteWrite: true}

// clientOf makes a sandbox whose environment leads to the server.
func clientOf(t *testing.T, server *filestest.Server, allow Permissions) *Files {
	t.Helper()
	return sandbox(t, Config{Allow: allow, Env: server.Env.Lookup})
}

// eachService runs a test on S3 and on Azurite, with the URL of an empty bucket.
func eachService(t *testing.T, test func(t *testing.T, server *filestest.Server)) {
	t.Run("s3", func(t *testing.T) { test(t, filestest.S3(t)) })
	t.Run("azure", func(t *testing.T) { test(t, filestest.Azure(t)) })
}

func TestListingFollowsPages(t *testing.T) {
	eachService(t, func(t *testing.T, server *filestest.Server) {
		f := clientOf(t, server, everything)
		const count = 1005
		var group errgroup.Group
		group.SetLimit(4)
		for i := range count {
			group.Go(func() error {
				file := plan.Location{URL: plan.ParseURL(server.URL), Path: fmt.Sprintf("in/%04d.csv", i)}
				return write(t, f, file, "x")
			})
		}
		must.Do(group.Wait())
		folder := matching(server.URL+"/in/", plan.MatchPrefix)
		names := strings.Fields(list(t, f, at(folder), name))
		if len(names) != count || names[count-1] != "in/1004.csv" {
			t.Errorf("got %d names", len(names))
		}
		pattern := matching(server.URL+"/*/100*.csv", plan.MatchWildcards)
		if got := list(t, f, at(pattern), (*File).Base); got != "1000.csv 1001.csv 1002.csv 1003.csv 1004.csv" {
			t.Errorf("got %s", got)
		}
		if got := list(t, f, at(matching(server.URL+"/out/", plan.MatchPrefix)), name); got != "" {
			t.Errorf("an empty listing gave %s", got)
		}
	})
}

func TestBrokenReadsResumeOrFail(t *testing.T) {
	eachService(t, func(t *testing.T, server *filestest.Server) {
		f := clientOf(t, server, everything)
		loc, text := plan.Location{URL: plan.ParseURL(server.URL + "/a b+c.csv")}, strings.Repeat(rand.Text(), 4000)
		must.Do(write(t, f, loc, text))
		file := must.Get(f.Find(t.Context(), loc))
		server.CutAfter(30000)
		if got, err := content(t, file); got != text {
			t.Errorf("got %d bytes of %d, %v", len(got), len(text), err)
		}
		server.CutAfter(0)
		if _, err := content(t, file); !Failed.Is(err) {
			t.Errorf("a read that never gains a byte gave %v", err)
		}
		server.CutAfter(-1)
		r := must.Get(file.Open(t.Context()))
		defer r.Close()
		part := make([]byte, 10)
		if _, err := r.ReadAt(part, 50000); string(part) != text[50000:50010] {
			t.Errorf("a range gave %q, %v", part, err)
		}
		must.Do(write(t, f, loc, strings.ToLower(text)))
		replaced := must.Get(f.Find(t.Context(), loc))
		before, _ := file.ContentKey(t.Context())
		after, _ := replaced.ContentKey(t.Context())
		if _, err := content(t, file); !Changed.Is(err) || before == after {
			t.Errorf("a replaced object gave %v, and the keys %s and %s", err, before, after)
		}
	})
}

func TestRemotePermissions(t *testing.T) {
	eachService(t, func(t *testing.T, server *filestest.Server) {
		loc := plan.Location{URL: plan.ParseURL(server.URL + "/a.csv")}
		_, err := clientOf(t, server, Permissions{}).Find(t.Context(), loc)
		if !NotMounted.Is(err) || server.Requests() != 0 {
			t.Errorf("got %v after %d requests", err, server.Requests())
		}
		if err := clientOf(t, server, Permissions{RemoteRead: true}).CheckWrite(loc); !NotAllowed.Is(err) {
			t.Errorf("got %v", err)
		}
		writer := clientOf(t, server, Permissions{RemoteRead: true, RemoteWrite: true})
		must.Do(write(t, writer, loc, "x"))
		file := must.Get(writer.Find(t.Context(), loc))
		overwrite := write(t, writer, loc, "y")
		remove := writer.Remove(t.Context(), file)
		if !NotAllowed.Is(overwrite) || !NotAllowed.Is(remove) {
			t.Errorf("got %v and %v", overwrite, remove)
		}
		rehearsal := sandbox(t, Config{Allow: everything, Env: server.Env.Lookup, Overlay: t.TempDir()})
		must.Do(write(t, rehearsal, loc, "rehearsed"))
		if got, err := writer.ReadFile(t.Context(), loc); string(got) != "x" {
			t.Errorf("under an overlay the object became %q, %v", got, err)
		}
		must.Do(clientOf(t, server, everything).Remove(t.Context(), file))
		if _, err := writer.Find(t.Context(), loc); !NotFound.Is(err) {
			t.Errorf("got %v", err)
		}
	})
}

func TestStatementCredentialsNeverFallBack(t *testing.T) {
	eachService(t, func(t *testing.T, server *filestest.Server) {
		f := clientOf(t, server, everything)
		for _, given := range []map[string]string{
			{
				"AWS_KEY_ID": "wrong", "AWS_SECRET_KEY": "hunter2",
				"AZURE_SAS_TOKEN": "?sv=2020-02-10&sp=rl&sr=c&sig=hunter2",
			},
			{"IDENTITY": "Managed Identity"},
		} {
			folder := matching(server.URL+"/in/", plan.MatchPrefix)
			folder.Credentials = given
			_, err := f.List(t.Context(), at(folder))
			if !Failed.Is(err) {
				t.Fatalf("got %v", err)
			}
			everyField := fmt.Sprintf("%+v", *diag.From(err))
			if !strings.Contains(err.Error(), "credentials") || strings.Contains(everyField, "hunter2") {
				t.Errorf("got %v", err)
			}
		}
	})
}

func TestUnreachableLocationShowsItsMount(t *testing.T) {
	eachService(t, func(t *testing.T, server *filestest.Server) {
		server.Close()
		folder := matching(server.URL+"/in/?sig=hunter2", plan.MatchPrefix)
		_, err := clientOf(t, server, everything).List(t.Context(), at(folder))
		flag := "--mount '" + server.URL + "/in=DIR'"
		if !Failed.Is(err) || !strings.Contains(diag.From(err).Hint, flag) || strings.Contains(err.Error(), "hunter2") {
			t.Errorf("got %#v", err)
		}
	})
}

func TestPlainWebFiles(t *testing.T) {
	text := strings.Repeat("1,2\n", 1000)
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		switch r.URL.Path + "?" + r.URL.RawQuery {
		case "/ranged.csv?token=t":
			w.Header().Set("ETag", `"v1"`)
			http.ServeContent(w, r, "", time.Time{}, strings.NewReader(text))
		case "/whole file.csv?":
			fmt.Fprint(w, text)
		case "/cut.csv?":
			w.Header().Set("Content-Length", "9999")
			fmt.Fprint(w, text)
		default:
			http.NotFound(w, r)
		}
	}))
	defer server.Close()
	f := sandbox(t, Config{Allow: everything})
	for _, path := range []string{"/ranged.csv?token=t", "/whole%20file.csv"} {
		for _, match := range []plan.Match{plan.MatchExact, plan.MatchPrefix, plan.MatchRecursive, plan.MatchGlob} {
			got := list(t, f, at(matching(server.URL+path, match)), func(file *File) string {
				return must.Get(content(t, file))
			})
			if got != text {
				t.Errorf("%s: got %d bytes", path, len(got))
			}
		}
	}
	_, cut := f.Find(t.Context(), plan.Location{URL: plan.ParseURL(server.URL + "/cut.csv")})
	_, absent := f.Find(t.Context(), plan.Location{URL: plan.ParseURL(server.URL + "/ranged.csv")})
	if !Failed.Is(cut) || !NotFound.Is(absent) {
		t.Errorf("got %v and %v", cut, absent)
	}
}
