<?xml version="1.0" encoding="UTF-8"?>
<testsuites name="shadowref" tests="{{ results | length }}" failures="{{ failures }}" errors="{{ errors }}">
  <testsuite name="{{ suite }}" tests="{{ results | length }}" failures="{{ failures }}" errors="{{ errors }}">
  {%- for result in results %}
    <testcase name="{{ result.name }}" classname="shadowref" time="{{ '%.3f' | format(result.seconds) }}">
    {%- if result.failures %}
      {%- set tag = "error" if result.failures[-1].kind == "bad-input" else "failure" %}
      {%- set messages = result.failures | map(attribute="message") %}
      <{{ tag }} type="{{ result.failures[0].kind }}" message="{{ messages | join('; ') }}">{{ messages | join("\n") }}</{{ tag }}>
    {%- endif %}
    {%- if result.error is not none %}
      <system-out>{{ result.subject }}: error {{ '%.4f' | format(result.error) }}</system-out>
    {%- endif %}
    {%- if result.warnings %}
      <system-err>{{ result.warnings | join("\n") }}</system-err>
    {%- endif %}
    </testcase>
  {%- endfor %}
  </testsuite>
</testsuites>
