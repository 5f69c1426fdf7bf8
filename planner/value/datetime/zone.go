package datetime

import (
	_ "embed"
	"iter"
	"strings"
	"sync"
	"time"
	_ "time/tzdata" // results must not depend on the host having zone files
)

// These hold the zones found so far, by the name that was asked for.
var ianaCache, windowsCache sync.Map

// windowsZones pairs each Windows name with the IANA zone that Unicode's CLDR gives it.
//
//go:embed windows_zones.txt
var windowsZones string

// WindowsZones yields the Windows names in order, each with its IANA name.
func WindowsZones() iter.Seq2[string, string] {
	return func(yield func(windows, iana string) bool) {
		for line := range strings.Lines(windowsZones) {
			windows, iana, _ := strings.Cut(strings.TrimSpace(line), "\t")
			if !yield(windows, iana) {
				return
			}
		}
	}
}

// Zone finds a time zone by its IANA name.
func Zone(name string) (*time.Location, bool) {
	if zone, ok := ianaCache.Load(name); ok {
		return zone.(*time.Location), true
	}
	iana := name
	if strings.EqualFold(name, "UTC") {
		iana = "UTC"
	}
	zone, err := time.LoadLocation(iana)
	if err != nil || name == "" || name == "Local" {
		return nil, false
	}
	ianaCache.Store(strings.Clone(name), zone)
	return zone, true
}

// WindowsZone finds a time zone by its Windows name, in any letter case.
func WindowsZone(name string) (*time.Location, bool) {
	if zone, ok := windowsCache.Load(name); ok {
		return zone.(*time.Location), true
	}
	for windows, iana := range WindowsZones() {
		if !strings.EqualFold(name, windows) {
			continue
		}
		zone, ok := Zone(iana)
		if ok {
			windowsCache.Store(strings.Clone(name), zone)
		}
		return zone, ok
	}
	return nil, false
}
