<?xml version="1.0" encoding="UTF-8"?>
<component type="desktop-application">
  <id>app.handover_inspector.inspector</id>
  <name>Handover Inspector</name>
  <summary>See whether what was approved arrived intact</summary>
  <metadata_license>CC0-1.0</metadata_license>
  <project_license>Apache-2.0</project_license>
  <description>
    <p>
      Handover Inspector opens the logs of AI agents that pass work down a chain in the RW1 protocol. It
      says whether what was approved arrived intact and, if not, who changed what, and where.
    </p>
    <ul>
      <li>Replay each chain, with every fault placed at its hop and agent</li>
      <li>Clear held payments, with signed decisions in a ledger that can be verified</li>
      <li>Write a profile, and test which faults it lets through</li>
    </ul>
  </description>
  <launchable type="desktop-id">handover-inspector.desktop</launchable>
  <provides>
    <binary>handover-inspector</binary>
    <binary>handover</binary>
  </provides>
  <content_rating type="oars-1.1"/>
  <releases>
    <release version="0.1.0" date="2026-12-25"/>
  </releases>
</component>
