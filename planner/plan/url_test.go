package plan

import (
	"fmt"
	"strings"
	"testing"
)

func TestLocationPrintsNoSecret(t *testing.T) {
	l := Location{
		URL: ParseURL("https://me:hush@x.example/c?sig=hush"), Path: "a.csv?sig=hush",
		Credentials: map[string]string{"SECRET": "hush"},
	}
	input := Input{Locations: []Location{l}}
	printed := fmt.Sprintf("%s %v %+v %#v", l, &l, input, input)
	if strings.Contains(printed, "hush") || l.String() != "https://x.example/c/a.csv" {
		t.Errorf("it prints as %s", printed)
	}
}

func TestParseURL(t *testing.T) {
	for text, want := range map[string]string{
		// scheme|container|host|path|user|query
		`C://data/a?.csv`:                   `|||C://data/a?.csv||`,
		`in/x://y`:                          `|||in/x://y||`,
		`file:///in/a@b?.csv`:               `file|||/in/a@b?.csv||`,
		`S3://bucket`:                       `s3||bucket|||`,
		`s3://host:9000/bucket/a@b.csv`:     `s3||host:9000|/bucket/a@b.csv||`,
		`s3://ID:hush/hush@bucket/in/`:      `s3||bucket|/in/|ID:hush/hush|`,
		`abs://raw@x.example/in?sig=hush`:   `abs|raw|x.example|/in||sig=hush`,
		`adls://raw@x.example`:              `adls|raw|x.example|||`,
		`abfss://me:hush@x.example/in`:      `abfss||x.example|/in|me:hush|`,
		`https://hush@{account}/c?sig=hush`: `https||{account}|/c|hush|sig=hush`,
	} {
		u := ParseURL(text)
		got := strings.Join([]string{u.Scheme, u.Container, u.Host, u.Path, u.User(), u.Query()}, "|")
		if got != want || u.Reveal() != text {
			t.Errorf("%s: got %s, written back as %s", text, got, u.Reveal())
		}
		printed := fmt.Sprintf("%s %v %+v %#v", u, u, &u, u)
		if strings.Contains(printed, "hush") {
			t.Errorf("%s prints as %s", text, printed)
		}
	}
}
