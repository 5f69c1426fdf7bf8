package tsql

import (
	"reflect"
	"testing"

	"copyinto/planner/plan"
)

func TestErrorFolderStaysWithItsSourcesAccount(t *testing.T) {
	secret := map[string]string{"SECRET": "s"}
	const account = "https://a.blob.core.windows.net"
	for _, c := range []struct {
		source    plan.Location
		errorFile string
		want      plan.Location
	}{
		{
			plan.Location{URL: plan.ParseURL(account + "/c/in/*.csv?sig=1")},
			"/bad",
			plan.Location{URL: plan.ParseURL(account + "/c?sig=1"), Path: "bad", Credentials: secret},
		},
		{
			plan.Location{URL: plan.ParseURL(account), Path: "c/in/"},
			"bad",
			plan.Location{URL: plan.ParseURL(account + "/c"), Path: "bad", Credentials: secret},
		},
		{
			plan.Location{URL: plan.ParseURL("abfss://c@a.dfs.core.windows.net/in")},
			"/bad",
			plan.Location{URL: plan.ParseURL("abfss://c@a.dfs.core.windows.net"), Path: "bad", Credentials: secret},
		},
		{
			plan.Location{URL: plan.ParseURL("http://127.0.0.1:10000/dev/c/in/")},
			"/bad",
			plan.Location{URL: plan.ParseURL("http://127.0.0.1:10000/dev/c"), Path: "bad", Credentials: secret},
		},
		{
			plan.Location{URL: plan.ParseURL(account + "/c/in/")},
			account + "/other/",
			plan.Location{URL: plan.ParseURL(account + "/other/"), Credentials: secret},
		},
		{
			plan.Location{URL: plan.ParseURL(account + "/c/in/")},
			"https://b.example/c/",
			plan.Location{URL: plan.ParseURL("https://b.example/c/")},
		},
	} {
		c.source.Credentials = secret
		got := errorFolder(&statement{options: options{errorFile: c.errorFile}}, c.source)
		if !reflect.DeepEqual(got, c.want) {
			t.Errorf("%s from %s: got %+v, want %+v", c.errorFile, c.source.URL, got, c.want)
		}
	}
}

func TestTerminatorSpellings(t *testing.T) {
	for written, want := range map[string]terminator{
		`\t|\0`: {text: "\t|\x00"}, `\\n`: {text: `\n`}, `\x\`: {text: `\x\`},
		"0X0d0A": {text: "\r\n", raw: true}, "\n": {text: "\n", literal: true},
		"0x": {text: "0x"}, "0xZ": {text: "0xZ"},
	} {
		if got := parseTerminator(written); got != want {
			t.Errorf("%s: got %+v, want %+v", written, got, want)
		}
	}
}
