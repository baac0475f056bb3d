<?xml version="1.0" encoding="UTF-8"?>
<testsuites name="shadowref" tests="{{ verdicts | length }}" failures="{{ failures }}" errors="{{ errors }}">
  <testsuite name="{{ suite }}" tests="{{ verdicts | length }}" failures="{{ failures }}" errors="{{ errors }}">
  {%- for verdict in verdicts %}
    <testcase name="{{ verdict.name }}" classname="shadowref" time="{{ '%.3f' | format(verdict.seconds) }}">
    {%- if verdict.faults %}
      {%- set tag = "error" if verdict.faults[-1].kind == "bad-input" else "failure" %}
      {%- set messages = verdict.faults | map(attribute="message") %}
      <{{ tag }} type="{{ verdict.faults[0].kind }}" message="{{ messages | join('; ') }}">{{ messages | join("\n") }}</{{ tag }}>
    {%- endif %}
    {%- if verdict.error is not none %}
      <system-out>{{ verdict.subject }}: error {{ '%.4f' | format(verdict.error) }}</system-out>
    {%- endif %}
    {%- if verdict.warnings %}
      <system-err>{{ verdict.warnings | join("\n") }}</system-err>
    {%- endif %}
    </testcase>
  {%- endfor %}
  </testsuite>
</testsuites>
