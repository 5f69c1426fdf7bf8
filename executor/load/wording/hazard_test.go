package wording

import "testing"

func TestEveryHazardIsWorded(t *testing.T) {
	for hazard, text := range hazardTexts {
		if text.cause == "" || text.server == "" || text.fix == "" {
			t.Errorf("hazard %d has the wording %+v", hazard, text)
		}
	}
}
