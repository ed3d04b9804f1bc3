<?xml version="1.0" encoding="UTF-8"?>
<tileset version="1.8" name="ground" tilewidth="16" tileheight="16" tilecount="32" columns="8">
 <image source="ground.png" width="128" height="64"/>
 <tile id="0" type="grass"/>
 <tile id="1" type="grass"/>
 <tile id="2" type="grass"/>
 <tile id="3" type="grass"/>
 <tile id="4" type="grass"/>
 <tile id="5" type="grass"/>
 <tile id="6" type="grass"/>
 <tile id="7" type="grass"/>
 <tile id="8" type="tilled"/>
 <tile id="9" type="watered"/>
 <tile id="10" type="bridge_top">
  <properties>
   <property name="speed" type="float" value="1.25"/>
  </properties>
 </tile>
 <tile id="11" type="bridge_bottom">
  <properties>
   <property name="speed" type="float" value="1.25"/>
  </properties>
 </tile>
 <tile id="12" type="jetty"/>
 <tile id="13" type="lily"/>
 <tile id="14" type="reeds"/>
 <tile id="15" type="pebbles"/>
 <tile id="16" type="floor"/>
 <tile id="17" type="flags"/>
 <tile id="18" type="wall">
  <properties>
   <property name="collides" type="bool" value="true"/>
  </properties>
 </tile>
 <tile id="19" type="panel">
  <properties>
   <property name="collides" type="bool" value="true"/>
  </properties>
 </tile>
 <tile id="20" type="window">
  <properties>
   <property name="collides" type="bool" value="true"/>
  </properties>
 </tile>
 <tile id="21" type="beam">
  <properties>
   <property name="collides" type="bool" value="true"/>
  </properties>
 </tile>
 <tile id="22" type="rug"/>
 <tile id="23" type="rug"/>
 <tile id="24" type="rug"/>
 <tile id="25" type="rug"/>
 <tile id="26" type="rug"/>
 <tile id="27" type="rug"/>
</tileset>
