package inspect

import (
	"maps"
	"slices"
	"strings"
)

var events = []string{
	"NodeRuntime.waitingForDisconnect",
	"Runtime.bindingCalled",
	"Runtime.executionContextCreated",
	"Runtime.executionContextDestroyed",
}

// describeProtocol lists the commands and events by domain, for clients that build their API from /json/protocol.
func describeProtocol() object {
	methods := slices.Sorted(maps.Keys(handlers))
	var domains []object
	for _, method := range methods {
		domain, _, _ := strings.Cut(method, ".")
		if len(domains) == 0 || domains[len(domains)-1]["domain"] != domain {
			domains = append(domains, object{"domain": domain, "commands": membersOf(domain, methods), "events": membersOf(domain, events)})
		}
	}
	return object{"version": object{"major": "1", "minor": "0"}, "domains": domains}
}

func membersOf(domain string, names []string) []object {
	members := []object{}
	for _, name := range names {
		if member, ok := strings.CutPrefix(name, domain+"."); ok {
			members = append(members, object{"name": member})
		}
	}
	return members
}
