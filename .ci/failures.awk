# Reads the output of `go test -v`, and prints why it failed. What failed tests logged comes first, and their
# names and assertions last, since a CI service may keep only the end.

# Both ends of a long line are kept: testify prints the value first, and then what is wrong with it.
function short(line) {
	return length(line) <= 400 ? line : substr(line, 1, 200) " [...] " substr(line, length(line) - 199)
}

function lines(text, most,    all, n, i) {
	n = split(text, all, "\n") - 1
	for (i = 1; i <= n && i <= most; i++) print all[i]
	if (n > most) print "    [" n - most " more lines]"
}

/^=== / { test = suite SUBSEP $3; asserting = 0; next }
/^ *--- FAIL: / { failed[++failures] = suite SUBSEP $3; title[failures] = $0; next }
/^ *--- (PASS|SKIP): / || /^(PASS|FAIL)$/ { test = ""; next }
/^(ok|FAIL|\?) *\t/ { suite++; test = ""; next }

test != "" && /^    / {
	# A testify assertion has nothing after its place, and t.Log has.
	if (/^    [^ ]+\.go:[0-9]+: /) asserting = /^    [^ ]+ $/
	if (asserting) asserted[test] = asserted[test] short($0) "\n"
	else logged[test] = logged[test] short($0) "\n"
	next
}

# A panic, a time-out, or a build that failed.
/^(panic: |fatal error: |# )/ { broken = 1; test = "" }
broken { crash = crash short($0) "\n" }

END {
	for (i = 1; i <= failures; i++) if (asserted[failed[i]] != "" && logged[failed[i]] != "") {
		print "== logged by" substr(title[i], index(title[i], ":") + 1)
		lines(logged[failed[i]], 60)
	}
	print "== failures"
	lines(crash, 40)
	for (i = 1; i <= failures; i++) {
		print title[i]
		lines(asserted[failed[i]] != "" ? asserted[failed[i]] : logged[failed[i]], int(120 / failures))
	}
}
