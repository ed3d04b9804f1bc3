<tileset name="tiles" tilewidth="16" tileheight="16" margin="0" spacing="0" objectalignment="center">
 <tileoffset x="0" y="1"/>
 <image source="tiles.svg" trans="ff00ff"/>
 <tile id="0"><animation><frame tileid="0" duration="100"/><frame tileid="1" duration="100"/></animation></tile>
 <tile id="1" type="wall">
  <properties><property name="collides" type="bool" value="true"/><property name="speed" type="float" value="0.5"/></properties>
  <objectgroup><object id="1" width="16" height="16"/></objectgroup>
 </tile>
</tileset>
