package rows

import "testing"

func TestQuoteField(t *testing.T) {
	for text, want := range map[string]string{
		``: `""`, `a b`: `a b`, `a,b`: `"a,b"`, "a\r": "\"a\r\"", "\na": "\"\na\"",
		`"`: `""""`, `""`: `""""""`, `"a`: `"""a"`, `ab"`: `"ab"""`, `ab"cd"ef`: `"ab""cd""ef"`,
	} {
		if got := string(QuoteField([]byte(`",`+text), 2)); got != `",`+want {
			t.Errorf("%q gave %q", text, got)
		}
	}
}
