<?xml version="1.0" encoding="UTF-8"?>
<tileset version="1.8" name="houses" tilewidth="112" tileheight="96" tilecount="3" columns="3">
 <image source="houses.png" width="336" height="96"/>
</tileset>
