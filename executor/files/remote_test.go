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

var everything = Config{Allow: Permissions{Delete: true, RemoteRead: true, RemoteWrite: true}}

// eachService runs a test on S3 and on Azurite, with the URL of an empty bucket.
func eachService(t *testing.T, test func(t *testing.T, server *filestest.Server)) {
	t.Run("s3", func(t *testing.T) { test(t, filestest.S3(t)) })
	t.Run("azure", func(t *testing.T) { test(t, filestest.Azure(t)) })
}

func TestListingFollowsPages(t *testing.T) {
	eachService(t, func(t *testing.T, server *filestest.Server) {
		f := sandbox(t, everything)
		const count = 1005
		var group errgroup.Group
		group.SetLimit(4)
		for i := range count {
			group.Go(func() error {
				return write(t, f, plan.Location{URL: server.URL, Path: fmt.Sprintf("in/%04d.csv", i)}, "x")
			})
		}
		must.Do(group.Wait())
		names := strings.Fields(list(t, f, at(plan.Location{URL: server.URL + "/in/", Match: plan.MatchPrefix}), name))
		if len(names) != count || names[count-1] != "in/1004.csv" {
			t.Errorf("got %d names", len(names))
		}
		if got := list(t, f, at(plan.Location{URL: server.URL + "/*/100*.csv", Match: plan.MatchWildcards}), (*File).Base); got != "1000.csv 1001.csv 1002.csv 1003.csv 1004.csv" {
			t.Errorf("got %s", got)
		}
		if got := list(t, f, at(plan.Location{URL: server.URL + "/out/", Match: plan.MatchPrefix}), name); got != "" {
			t.Errorf("an empty listing gave %s", got)
		}
	})
}

func TestBrokenReadsResumeOrFail(t *testing.T) {
	eachService(t, func(t *testing.T, server *filestest.Server) {
		f := sandbox(t, everything)
		loc, text := plan.Location{URL: server.URL + "/a b+c.csv"}, strings.Repeat(rand.Text(), 4000)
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
		loc := plan.Location{URL: server.URL + "/a.csv"}
		if _, err := sandbox(t, Config{}).Find(t.Context(), loc); !NotMounted.Is(err) || server.Requests() != 0 {
			t.Errorf("got %v after %d requests", err, server.Requests())
		}
		if err := sandbox(t, Config{Allow: Permissions{RemoteRead: true}}).CheckWrite(loc); !NotAllowed.Is(err) {
			t.Errorf("got %v", err)
		}
		writer := sandbox(t, Config{Allow: Permissions{RemoteRead: true, RemoteWrite: true}})
		must.Do(write(t, writer, loc, "x"))
		file := must.Get(writer.Find(t.Context(), loc))
		if overwrite, remove := write(t, writer, loc, "y"), writer.Remove(t.Context(), file); !NotAllowed.Is(overwrite) || !NotAllowed.Is(remove) {
			t.Errorf("got %v and %v", overwrite, remove)
		}
		rehearsal := sandbox(t, Config{Allow: everything.Allow, Overlay: t.TempDir()})
		must.Do(write(t, rehearsal, loc, "rehearsed"))
		if got, err := writer.ReadFile(t.Context(), loc); string(got) != "x" {
			t.Errorf("under an overlay the object became %q, %v", got, err)
		}
		must.Do(sandbox(t, everything).Remove(t.Context(), file))
		if _, err := writer.Find(t.Context(), loc); !NotFound.Is(err) {
			t.Errorf("got %v", err)
		}
	})
}

func TestStatementCredentialsNeverFallBack(t *testing.T) {
	eachService(t, func(t *testing.T, server *filestest.Server) {
		f := sandbox(t, everything)
		for _, given := range []map[string]string{
			{"AWS_KEY_ID": "wrong", "AWS_SECRET_KEY": "hunter2", "AZURE_SAS_TOKEN": "?sv=2020-02-10&sp=rl&sr=c&sig=hunter2"},
			{"IDENTITY": "Managed Identity"},
		} {
			_, err := f.List(t.Context(), at(plan.Location{URL: server.URL + "/in/", Match: plan.MatchPrefix, Credentials: given}))
			if !Failed.Is(err) || !strings.Contains(err.Error(), "credentials") || strings.Contains(fmt.Sprintf("%+v", *diag.From(err)), "hunter2") {
				t.Errorf("got %v", err)
			}
		}
	})
}

func TestUnreachableLocationShowsItsMount(t *testing.T) {
	eachService(t, func(t *testing.T, server *filestest.Server) {
		server.Close()
		_, err := sandbox(t, everything).List(t.Context(), at(plan.Location{URL: server.URL + "/in/?sig=hunter2", Match: plan.MatchPrefix}))
		if !Failed.Is(err) || !strings.Contains(diag.From(err).Hint, "--mount '"+server.URL+"/in=DIR'") || strings.Contains(err.Error(), "hunter2") {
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
	f := sandbox(t, everything)
	for _, path := range []string{"/ranged.csv?token=t", "/whole%20file.csv"} {
		for _, match := range []plan.Match{plan.MatchExact, plan.MatchPrefix, plan.MatchRecursive, plan.MatchGlob} {
			got := list(t, f, at(plan.Location{URL: server.URL + path, Match: match}), func(file *File) string {
				got := must.Get(content(t, file))
				return got
			})
			if got != text {
				t.Errorf("%s: got %d bytes", path, len(got))
			}
		}
	}
	_, cut := f.Find(t.Context(), plan.Location{URL: server.URL + "/cut.csv"})
	if _, absent := f.Find(t.Context(), plan.Location{URL: server.URL + "/ranged.csv"}); !Failed.Is(cut) || !NotFound.Is(absent) {
		t.Errorf("got %v and %v", cut, absent)
	}
}
