<tileset name="rocks" tilewidth="8" tileheight="16" objectalignment="top" tilerendersize="grid">
 <tileoffset x="1" y="2"/>
 <tile id="0"><objectgroup><object x="1" y="1"><polygon points="0,0 6,0 2,2 0,6"/></object>
  <object y="8" width="8" height="4"><ellipse/></object></objectgroup></tile>
 <tile id="1"><image width="8" height="8"/>
  <properties><property name="cost" value="3"/></properties></tile>
</tileset>
