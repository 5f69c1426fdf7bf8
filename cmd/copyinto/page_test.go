//go:build unix

package main

import (
	"bytes"
	"encoding/csv"
	"maps"
	"os"
	"os/exec"
	"slices"
	"strings"
	"testing"

	"golang.org/x/net/html"

	"copyinto/grammar/must"
)

// openInChromium gives a page's document once the browser has loaded it. The browser reaches nothing else.
func (w *workplace) openInChromium(name string) *html.Node {
	browser, err := exec.LookPath("chromium")
	if err != nil {
		w.Skip("chromium is not installed")
	}
	args := []string{
		"--headless", "--disable-gpu", "--disable-quic", "--no-first-run", "--disable-background-networking",
		"--disable-component-update", "--disable-sync", "--host-resolver-rules=MAP * ~NOTFOUND",
		"--user-data-dir=" + w.TempDir(), "--dump-dom",
	}
	if os.Geteuid() == 0 {
		args = append(args, "--no-sandbox")
	}
	document := must.Get(exec.CommandContext(w.Context(), browser, append(args, "file://"+w.path(name))...).Output())
	return must.Get(html.Parse(bytes.NewReader(document)))
}

func ofClass(parent *html.Node, class string) (found []*html.Node) {
	hasClass := func(a html.Attribute) bool { return a.Key == "class" && slices.Contains(strings.Fields(a.Val), class) }
	for node := range parent.Descendants() {
		if slices.ContainsFunc(node.Attr, hasClass) {
			found = append(found, node)
		}
	}
	return found
}

// textOf is the text of the first of some nodes, if there is one.
func textOf(nodes ...*html.Node) string {
	var text strings.Builder
	for _, parent := range nodes[:min(len(nodes), 1)] {
		for node := range parent.Descendants() {
			if node.Type == html.TextNode {
				text.WriteString(node.Data)
			}
		}
	}
	return text.String()
}

func numberIn(nodes []*html.Node) string {
	number, _, _ := strings.Cut(strings.ReplaceAll(textOf(nodes...), ",", ""), " ")
	return number
}

// figures runs a query on a.db whose rows are a name and a number.
func (w *workplace) figures(sql string) map[string]string {
	all := map[string]string{}
	output := w.expect(w.command("--db", "a.db", "--format", "csv", "-c", sql), 0)
	for _, row := range must.Get(csv.NewReader(strings.NewReader(output)).ReadAll())[1:] {
		all[strings.TrimPrefix(row[0], "feeds/orders/")] = row[1]
	}
	return all
}

func TestPageAgreesWithTheRejects(t *testing.T) {
	t.Parallel()
	w := newWorkplace(t)
	w.writeMessyFolder()
	const (
		script = "<script>document.title='taken'</script>"
		file   = `<img src=x onerror="document.body.remove()">{{.}}.csv`
	)
	w.write("feed/"+file,
		"id,customer,ordered,qty\n1,a,2026-03-07,"+script+"\n2,b,<b>never</b>,&amp;\n3,c,2026-03-07,1\n")
	w.expect(w.command("doctor", "--mount", messyMount, "--html", "report.html", "load.sql"), 3)
	w.expect(w.command("--db", "a.db", "--mount", messyMount, "load.sql"), 0)
	page := w.openInChromium("report.html")

	shown := map[string]string{}
	for _, card := range ofClass(page, "file") {
		name, counts := textOf(ofClass(card, "name")...), ofClass(card, "counts")[0]
		shown[name+" loaded"] = numberIn(ofClass(counts, "loaded"))
		if rejected := ofClass(counts, "rejected"); rejected != nil {
			shown[name+" rejected"] = numberIn(rejected)
		}
		for _, cause := range ofClass(card, "cause") {
			shown[name+" in "+textOf(ofClass(cause, "column")...)] = numberIn(ofClass(cause, "rows"))
		}
	}
	totals := ofClass(page, "totals")[0]
	shown["loaded"], shown["rejected"] = numberIn(ofClass(totals, "loaded")), numberIn(ofClass(totals, "rejected"))
	want := w.figures(`SELECT file || ' loaded', rows_loaded FROM copyinto.loads WHERE load_id = 2
		UNION ALL SELECT file || ' rejected', COUNT(DISTINCT line) FROM copyinto.rejects WHERE load_id = 2 GROUP BY 1
		UNION ALL SELECT file || ' in ' || IFF(kind = 'column_count', '', column_name), COUNT(*)
			FROM copyinto.rejects WHERE load_id = 2 GROUP BY 1
		UNION ALL SELECT 'loaded', COUNT(*) FROM orders
		UNION ALL SELECT 'rejected', COUNT(DISTINCT file || line) FROM copyinto.rejects WHERE load_id = 2`)
	if !maps.Equal(shown, want) || want["rejected"] != "294" {
		t.Errorf("the page shows\n%v\nand the database has\n%v", shown, want)
	}

	wantIn(t, textOf(page), "File check: 294 of 6,003 rows do not load", script, "<b>never</b>", "&amp;")
	for node := range page.Descendants() {
		isLink := func(a html.Attribute) bool { return a.Key == "src" || a.Key == "href" }
		if node.Type == html.ElementNode && node.Data == "script" || slices.ContainsFunc(node.Attr, isLink) {
			t.Errorf("the page has an element %s with %v", node.Data, node.Attr)
		}
	}
}

func TestPageStaysSmall(t *testing.T) {
	t.Parallel()
	w := newWorkplace(t)
	rejects := 1_000_000
	if testing.Short() {
		rejects = 20_000
	}
	w.write("a.csv", strings.Repeat("1,x\n", rejects))
	load := "CREATE TABLE t (id INT, qty INT); COPY INTO t FROM 'a.csv' ON_ERROR = CONTINUE"
	w.expect(w.command("doctor", "--html", "report.html", "-c", load), 3)
	page := string(must.Get(os.ReadFile(w.path("report.html"))))
	wantIn(t, page, "Nothing loads, of ", "0,000</b> rejected")
	if len(page) > 20<<10 {
		t.Errorf("the page has %d bytes", len(page))
	}
}

// The first load's fix changes the format that the second reads by, and a bad row ends the third.
func TestPageShowsTheScriptAsWritten(t *testing.T) {
	t.Parallel()
	w := newWorkplace(t)
	w.write("a.csv", "id\n1\n2\n")
	w.write("load.sql", `CREATE TABLE t (id INT); CREATE FILE FORMAT f;
		COPY INTO t FROM 'a.csv' FILE_FORMAT = f ON_ERROR = CONTINUE;
		COPY INTO t FROM 'a.csv' FILE_FORMAT = f ON_ERROR = CONTINUE FORCE = TRUE;
		COPY INTO t FROM 'a.csv' FILE_FORMAT = f FORCE = TRUE;`)
	for range 2 { // a page replaces an earlier one
		w.expect(w.command("doctor", "--html", "report.html", "load.sql"), 3)
	}
	page := string(must.Get(os.ReadFile(w.path("report.html"))))
	wantIn(t, page, "<b>4</b> loaded", "<b>2</b> good, but held back", "<b>3</b> rejected",
		"This load stops for its bad rows")
	w.expect(w.command("doctor", "--html", "load.sql", "load.sql"), 1, "load.sql exists")
}
