"""Read-only scripts that look for a pattern in a vendor's dashboards and alerts. The user runs them."""

import shlex
from collections.abc import Sequence
from typing import Literal

Vendor = Literal["datadog", "splunk", "elasticsearch", "cloudwatch", "grafana"]

_OPENING = """#!/usr/bin/env bash
# Saves dashboards and alerts to a new folder and searches them. It changes nothing. Needs jq.
set -euo pipefail
terms=({terms})
out=$(mktemp -d)
"""

# Secrets reach curl on its standard input, so that no process list shows them.
_GET = """get() {{
  printf '%s\\n' {headers} |
    curl --fail --silent --show-error --globoff --header @- "${url}$1"
}}
"""

_FETCH: dict[Vendor, str] = {
    "datadog": ': "${DD_URL:?the API address of your site}" "${DD_API_KEY:?}" "${DD_APP_KEY:?}"\n'
    + _GET.format(headers='"DD-API-KEY: $DD_API_KEY" "DD-APPLICATION-KEY: $DD_APP_KEY"', url="DD_URL")
    + """get /api/v1/monitor | jq . > "$out/monitors.json"
get /api/v2/logs/config/metrics | jq . > "$out/log-metrics.json"
for ((n = 0; ; n += 100)); do
  ids=$(get "/api/v1/dashboard?count=100&start=$n" | jq -r '.dashboards[].id | @uri')
  [ -n "$ids" ] || break
  for id in $ids; do get "/api/v1/dashboard/$id" | jq . > "$out/dashboard-$id.json"; done
done
""",
    "splunk": ': "${SPLUNK_URL:?the management address}" "${SPLUNK_TOKEN:?}"\n'
    + _GET.format(headers='"Authorization: Bearer $SPLUNK_TOKEN"', url="SPLUNK_URL")
    + """for kind in saved/searches saved/eventtypes data/ui/views configs/conf-macros; do
  get "/servicesNS/-/-/$kind?count=0&output_mode=json" | jq . > "$out/${kind##*/}.json"
done
""",
    "elasticsearch": ': "${KIBANA_URL:?with /s/NAME for a space}" "${KIBANA_API_KEY:?}"\n'
    + _GET.format(headers='"Authorization: ApiKey $KIBANA_API_KEY"', url="KIBANA_URL")
    + """for kind in dashboard visualization lens search query; do
  get "/api/saved_objects/_find?type=$kind&per_page=10000" | jq . > "$out/$kind.json"
done
for ((n = 1; ; n++)); do
  get "/api/alerting/rules/_find?per_page=100&page=$n" | jq .data > "$out/rules-$n.json"
  [ "$(jq length "$out/rules-$n.json")" = 100 ] || break
done
""",
    "cloudwatch": """aws logs describe-metric-filters --output json > "$out/metric-filters.json"
aws logs describe-query-definitions --output json > "$out/queries.json"
names=$(aws cloudwatch list-dashboards --output json | jq -r '.DashboardEntries[].DashboardName')
for name in $names; do
  aws cloudwatch get-dashboard --dashboard-name="$name" --output json | jq '.DashboardBody | fromjson' \\
    > "$out/dashboard-$name.json"
done
""",
    "grafana": ': "${GRAFANA_URL:?}" "${GRAFANA_TOKEN:?}"\n'
    + _GET.format(headers='"Authorization: Bearer $GRAFANA_TOKEN"', url="GRAFANA_URL")
    + """get /api/v1/provisioning/alert-rules | jq . > "$out/alert-rules.json"
for ((n = 1; ; n++)); do
  ids=$(get "/api/search?type=dash-db&limit=1000&page=$n" | jq -r '.[].uid | @uri')
  [ -n "$ids" ] || break
  for id in $ids; do get "/api/dashboards/uid/$id" | jq . > "$out/dashboard-$id.json"; done
done
""",
}

_CLOSING = """if grep -rniF -f <(printf '%s\\n' "${terms[@]}") "$out"
then echo blocked; else echo 'no plain match'; fi
echo "For the full check: linestamp deps ${terms[0]} --paths $out"
"""


def script_for(vendor: Vendor, terms: Sequence[str]) -> str:
    """The first term is the hash. Terms are only ever quoted words in an array."""
    return _OPENING.format(terms=shlex.join(terms)) + _FETCH[vendor] + _CLOSING
