package datetime

import "testing"

func TestUsualPiecesAreThoseThatAreReadOneByOne(t *testing.T) {
	for text, usual := range map[string]bool{
		"31/01/2024": true, "00-99-0007": true, "12.11.1999": true,
		"31/01-2024": false, "31/01/202x": false, "3a/01/2024": false, "2024/01/31": false, "31/01/24": false,
	} {
		got, ok := usualPieces(text)
		var want datePieces
		for s := (scanner{text: text}); ok && !s.done() && want.read(&s, new(Moment)); {
		}
		if ok != usual || got != want {
			t.Errorf("%s gives %+v and %t, want %+v", text, got, ok, want)
		}
	}
}
