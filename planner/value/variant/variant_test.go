package variant

import (
	"encoding/json"
	"maps"
	"reflect"
	"strings"
	"testing"
	"unicode/utf8"

	"pgregory.net/rapid"
)

func TestStoredForm(t *testing.T) {
	for _, c := range []struct {
		options    Options
		text, want string
	}{
		{
			text: ` { "b" : [1, 2.50, -0.0], "a" : {"z":null,"y":true} } `,
			want: `{"a":{"y":true,"z":null},"b":[1,2.5,0]}`,
		},
		{
			text: `123456789012345678901234567890.123456789012345678901`,
			want: `123456789012345678901234567890.123456789012345678901`,
		},
		{text: `[100,1.0E+3,+1,.5,5.,007,0x1F]`, want: `[100,1e+3,1,0.5,5,7,31]`},
		{text: `"\u00e9\/\ud83d\ude00\ud800\n\u0001"`, want: "\"é/😀\uFFFD\\n\\u0001\""},
		{text: `{a:'it\'s "x"', 'b':[1,,2,], c:TRUE,}`, want: `{"a":"it's \"x\"","b":[1, null,2, null],"c":true}`},
		{text: `[NaN,-Infinity,undefined]`, want: `["NaN","-Infinity", null]`},
		{text: `{"a b":1,"a":2,"a\n":3}`, want: `{"a":2,"a\n":3,"a b":1}`},
		{text: " \n", want: ""},
		{Options{Octal: true}, `[010,-017,0.5]`, `[8,-15,0.5]`},
		{Options{AllowDuplicate: true}, `{"a":1,"b":2,"a":3}`, `{"a":3,"b":2}`},
		{
			Options{StripNulls: true},
			`{"a":null,"b":{"c":null},"d":[null,3,null],"e":[null]}`,
			`{"b":{},"d":[null,3],"e":[]}`,
		},
		{Options{ReplaceInvalid: true}, "\"caf\xe9\"", "\"caf\uFFFD\""},
		{Options{Strict: true}, ` {"b": 1.50, "b": 2} `, `{"b": 1.50, "b": 2}`},
	} {
		p := Parser{Options: c.options}
		if got, problem := p.Document(c.text); got != c.want || problem != nil {
			t.Errorf("%s: got %s, %v; want %s", c.text, got, problem, c.want)
		}
	}
}

func TestProblems(t *testing.T) {
	for text, want := range map[string]string{
		`{"a":%}`:        `invalid character outside of a string: '%', pos 6`,
		`{"a":1,"a":2}`:  `duplicate object attribute "a", pos 13`,
		"\"caf\xe9 \"":   `invalid UTF-8 sequence: 0xE9, pos 5`,
		`{"a":1`:         `incomplete object value, pos 7`,
		`[1,`:            `incomplete array value, pos 4`,
		"[1,\n 2 3]":     `missing comma, line 2, pos 4`,
		`{"a" 1}`:        `missing colon, pos 6`,
		`{"a":nope}`:     `unknown keyword "nope", pos 6`,
		`[12x]`:          `garbage in the numeric literal: 12x, pos 2`,
		"\"ab\ncd\"":     `unterminated string, pos 4`,
		`{} {}`:          `more than one document in the input, pos 4`,
		nested(1001):     `arrays and objects nest more than 1000 deep, pos 1001`,
		nested(MaxDepth): "",
	} {
		got := ""
		if _, problem := new(Parser).Document(text); problem != nil {
			got = problem.In(text)
		}
		if got != want {
			t.Errorf("%.20q: got %q, want %q", text, got, want)
		}
	}
}

func nested(depth int) string { return strings.Repeat("[", depth) + strings.Repeat("]", depth) }

func TestPaths(t *testing.T) {
	const document = `{"a": {"b c": [10, {"d": "x]"}]}, "e": null}`
	wants := map[string]string{
		`a."b c"[1].d`: `"x]"`,
		`a['b c'][0]`:  "10",
		"e":            "null",
		"A":            "",
		"a[0]":         "",
		"":             document,
	}
	for path, want := range wants {
		if p, err := ParsePath(path); err != nil || p.Find(document) != want {
			t.Errorf("%s: got %q, %v; want %q", path, p.Find(document), err, want)
		}
	}
	p, strict, err := ParseJSONPath(`strict $.a."b\u0020c"[1]`)
	if err != nil || !strict || p.Find(document) != `{"d": "x]"}` || p.JSONPath() != `$."a"."b c"[1]` {
		t.Errorf("got %v, %v, %v", p, strict, err)
	}
	for _, path := range []string{"", "a", "$.", "$[x]", "$.a b", `$."a`, "$[1"} {
		if _, _, err := ParseJSONPath(path); !BadPath.Is(err) {
			t.Errorf("%q: got %v", path, err)
		}
	}
}

var fragments = []string{
	"{", "}", "[", "]", ",", ":", " ", "\n", `"a"`, `"b"`, `"a":`, `"b":`, `{"a":`, `,"b":`, `"é\n"`, `"`, `'`, `\`,
	`\u00`, "0", "1", "12345678", "-", ".", "50", "e", "+", "true", "null", "x", "\xff", "\t",
}

func TestAgreesWithEncodingJSON(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		text := rapid.SliceOfN(rapid.SampledFrom(fragments), 1, 7)
		for _, parts := range rapid.SliceOfN(text, 100, 100).Draw(t, "texts") {
			checkAgainstEncodingJSON(t, strings.Join(parts, ""))
		}
	})
}

func FuzzParse(f *testing.F) {
	f.Add(`{"b":[1,2.50,"\u00e9"],"a":{c:'x',}}`)
	f.Fuzz(func(t *testing.T, text string) { checkAgainstEncodingJSON(t, text) })
}

func checkAgainstEncodingJSON(t interface{ Fatalf(string, ...any) }, text string) {
	openers := strings.Count(text, "[") + strings.Count(text, "{")
	valid := json.Valid([]byte(text)) && utf8.ValidString(text) && openers <= MaxDepth
	strict := Parser{Options: Options{Strict: true}}
	if got, _ := strict.Document(text); (got != "") != valid && len(text) <= MaxDepth {
		t.Fatalf("%q: strict parse gave %q; valid is %v", text, got, valid)
	}
	lenient := Parser{Options: Options{AllowDuplicate: true}}
	stored, problem := lenient.Document(text)
	if again, _ := Parse(stored); stored != "" && (again != Plain(stored) || !json.Valid([]byte(stored))) {
		t.Fatalf("%q: stored as %q, then as %q", text, stored, again)
	}
	var want, got any
	if valid && json.Unmarshal([]byte(text), &want) == nil {
		if err := json.Unmarshal([]byte(stored), &got); err != nil || !reflect.DeepEqual(got, want) {
			t.Fatalf("%q: stored as %q, %v", text, stored, problem)
		}
	}
}

func TestKeysAreInTheOrderOfTheirText(t *testing.T) {
	key := rapid.StringOfN(rapid.SampledFrom([]rune("aab\"\\\n\x00é")), 0, 10, -1)
	rapid.Check(t, func(t *rapid.T) {
		prefix := rapid.SampledFrom([]string{"", "1234567", "12345678"}).Draw(t, "prefix")
		var members []Member
		text := "{"
		for _, k := range rapid.SliceOfDistinct(key, rapid.ID).Draw(t, "keys") {
			members, text = append(members, Member{prefix + k, "1"}), text+Quote(prefix+k)+":1,"
		}
		want, _ := AppendObject(nil, members)
		if got, err := Parse(text + "}"); got != string(want) {
			t.Fatalf("%s: got %s, %v", text, got, err)
		}
	})
}

func TestSplitAgreesWithTheWholeParse(t *testing.T) {
	member := rapid.SampledFrom([]string{
		`"a":1`, `"a": 2.0`, ` "b":{"z":1,"y":[2]}`, `c:'x'`, `"\u0061":3`, `"d":`, `"e":"\n"`, `"ab":null`,
		`"long key":-12.50`, `"long keY":100`, `"n":-0`, `"n":01`, `"n":1.`, `"n":1.5.1`, `"n":-`, `"n":1e5`,
		`"n":1234567.1234567890`, `"n":1é`, `"n":-0.00`, `"s":""`, `"s":"\/"`,
		`"a key of more than sixteen bytes":"x"`, `"a key of more than sixteen byteS":true`,
	})
	rapid.Check(t, func(t *rapid.T) {
		var p Parser
		var shape Shape
		for _, members := range rapid.SliceOf(rapid.SliceOfN(member, 0, 3)).Draw(t, "records") {
			text := "{" + strings.Join(members, ",") + "}" + strings.Repeat(" ", window)
			whole, err := Parse(text)
			shape.Reset()
			if _, problem := p.Split(text, 0, len(text), &shape); (problem != nil) != (err != nil) {
				t.Fatalf("%s: %v against %v", text, problem, err)
			} else if problem != nil {
				continue
			}
			got := map[string]string{}
			for _, m := range shape.Members {
				got[shape.Key(m.Key)] = p.Value(text, m)
			}
			if !maps.Equal(got, maps.Collect(Members(whole))) {
				t.Fatalf("%s: got %v", text, got)
			}
		}
	})
}
