package sqlgen

import "testing"

func TestFillLeavesBracesInArgumentsAlone(t *testing.T) {
	got := fill("{1} || {2} || {go}", []string{"'{2}'", "'{go}'"}, func() string { return "f('{1}')" })
	if want := "'{2}' || '{go}' || f('{1}')"; got != want {
		t.Errorf("got %s, want %s", got, want)
	}
}
